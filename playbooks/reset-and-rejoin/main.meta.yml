argument_specs:
  reset-and-rejoin:
    options:
      rejoin:
        type: bool
        default: true
        description: Join the nodes again. `false` removes them for good.
      host_is_gone:
        type: bool
        default: false
        description: With `rejoin=false`, the hosts are dead, so remove them through the API alone.
      gone_node:
        type: str
        description: The Node of a dead host, where the host's name and address do not tell.
      allow_downtime:
        type: bool
        default: false
        description: Remove a dead control plane although another host reaches the API only through it.
      again:
        type: bool
        default: false
        description: Reset a healthy node that has been reset before.
      fresh_manifests:
        type: bool
        description: Have kubeadm write the control plane's manifests from scratch, without the node's edits.
      fresh_kubelet_config:
        type: bool
        description: Give kubelet the cluster's `config.yaml`, without the node's edits.
      allow_cluster_api:
        type: bool
        default: false
        description: Reset a machine of Cluster API. Pause its Cluster first, or the machine may be deleted.
      cni_files:
        type: list
        description: The cluster's files in `/etc/cni/net.d`, besides those of the known CNIs.
      join_ignore_preflight_errors:
        type: list
        description: Checks of `kubeadm join` to ignore.
      destroy_cluster:
        type: str
        description: With `rejoin=false`, uninstall the whole cluster. The value is the start of its CA's fingerprint.
