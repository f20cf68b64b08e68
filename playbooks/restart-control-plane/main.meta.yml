argument_specs:
  restart-control-plane:
    options:
      components:
        type: list
        choices:
          [etcd, apiserver, controller-manager, scheduler, kube-apiserver, kube-controller-manager, kube-scheduler]
        default: [etcd, apiserver, controller-manager, scheduler]
        description: What to restart.
      allow_downtime:
        type: bool
        default: true
        description: Go on with a warning where etcd has too few members to keep its quorum. `false` refuses.
