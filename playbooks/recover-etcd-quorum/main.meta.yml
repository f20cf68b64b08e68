argument_specs:
  recover-etcd-quorum:
    options:
      lost_members:
        type: list
        default: []
        description: The members that are out of reach and gone for good, by name, host or id.
