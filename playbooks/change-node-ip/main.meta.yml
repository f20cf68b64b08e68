argument_specs:
  change-node-ip:
    options:
      node_ip:
        type: list
        description: >-
          For a host, the address that it is to have, or one of each family (`10.0.0.5,fd00::5`). By default it is
          kubespray's `ip` and `ip6`, or else `ansible_host` if the host holds that.
      set_address:
        type: bool
        default: false
        description: Give each host its `node_ip` through its network manager, and then take its old address away.
      node_prefix:
        type: int
        description: With `set_address`, the length of a host's new prefix, such as 24. By default it stays.
      node_gateway:
        type: str
        description: With `set_address`, a host's new gateway. By default it stays.
      confirm_timeout:
        type: int
        default: 120
        description: With `set_address`, the seconds after which a host goes back unless a new login has confirmed the change.
      left_out_nodes:
        type: list
        description: With `set_address`, the Nodes that may be missing from a run that moves a control plane.
      previous_ip:
        type: list
        description: For a host, its old address, in place of the one that is discovered. It may stay in the inventory.
      control_plane_endpoint:
        type: str
        description: The `HOST[:PORT]` to move the endpoint to. A name or a VIP otherwise stays as it is.
