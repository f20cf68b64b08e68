argument_specs:
  fix-runtime:
    options:
      copy_from:
        type: str
        description: The host to take a lost or broken file from, where the peers differ or this host had settings of its own.
      ready_timeout:
        type: int
        default: 120
        description: Seconds in which a node must work again.
      allow_downtime:
        type: bool
        default: false
        description: Restart a healthy member of etcd although the others are no quorum.
