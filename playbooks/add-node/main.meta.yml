argument_specs:
  add-node:
    options:
      role:
        type: str
        choices: [worker, control-plane]
        default: worker
        description: What the hosts are to be.
      control_plane_endpoint:
        type: str
        description: For a cluster that has none, the name or address that is to lead to its API, such as `api.example:6443`.
      peer:
        type: str
        description: The host whose settings to copy. By default, the first node of that role in the inventory.
      node_name:
        type: str
        description: The Node's name. By default, the host's own name.
      node_ip:
        type: str
        description: The node's address. By default, the one from which it reaches a control plane.
      package_repository:
        type: str
        description: The URL of a mirror of pkgs.k8s.io. By default, the peer's repository.
      binaries_dir:
        type: str
        description: A folder on this machine with kubeadm, kubelet and kubectl, in place of packages.
      join_ignore_preflight_errors:
        type: list
        description: Checks of `kubeadm join` to ignore.
      join_timeout:
        type: int
        default: 300
        description: Seconds in which a node that has joined must be Ready. Its CNI may have images to pull.
