argument_specs:
  reconfigure:
    options:
      apiserver_args:
        type: dict
        default: {}
        description: Flags of the API server. `null` removes one.
      apiserver_feature_gates:
        type: dict
        default: {}
        description: Feature gates of the API server. Each is `true`, `false` or `null`.
      apiserver_volumes:
        type: list
        default: []
        description: Volumes of the API server. The files that flags name need none.
      controller_manager_args:
        type: dict
        default: {}
        description: Flags of the controller-manager.
      controller_manager_feature_gates:
        type: dict
        default: {}
        description: Feature gates of the controller-manager.
      controller_manager_volumes:
        type: list
        default: []
        description: Volumes of the controller-manager.
      scheduler_args:
        type: dict
        default: {}
        description: Flags of the scheduler.
      scheduler_feature_gates:
        type: dict
        default: {}
        description: Feature gates of the scheduler.
      scheduler_volumes:
        type: list
        default: []
        description: Volumes of the scheduler.
      etcd_args:
        type: dict
        default: {}
        description: Flags of a stacked etcd.
      etcd_feature_gates:
        type: dict
        default: {}
        description: Feature gates of a stacked etcd.
      etcd_volumes:
        type: list
        default: []
        description: Volumes of a stacked etcd.
      kubelet_config:
        type: dict
        default: {}
        description: Fields of KubeletConfiguration.
      kubelet_feature_gates:
        type: dict
        default: {}
        description: Feature gates of kubelet.
      kube_proxy_config:
        type: dict
        default: {}
        description: Fields of KubeProxyConfiguration.
      kube_proxy_feature_gates:
        type: dict
        default: {}
        description: Feature gates of kube-proxy.
      control_plane_files:
        type: list
        default: []
        description: Files on this machine for every control plane, each with `src`, `dest` and perhaps `mode`.
      batch:
        type: str
        default: 1
        description: >-
          How many workers go at a time: a count, or a percentage such as `25%`. The inventory cannot set it.
      ready_timeout:
        type: int
        default: 120
        description: Seconds in which a component must work again, before it is put back.
