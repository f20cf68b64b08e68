argument_specs:
  change-node-ip:
    options:
      node_ip:
        type: list
        description: >-
          For a host, the address that it is to have, or one of each family (`10.0.0.5,fd00::5`). By default it is
          kubespray's `ip` and `ip6`, or else `ansible_host` if the host holds that.
      previous_ip:
        type: list
        description: For a host, its old address, in place of the one that is discovered. It may stay in the inventory.
      control_plane_endpoint:
        type: str
        description: The `HOST[:PORT]` to move the endpoint to. A name or a VIP otherwise stays as it is.
