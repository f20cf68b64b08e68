argument_specs:
  replace-etcd-member:
    options:
      remove_members:
        type: list
        default: []
        description: Members whose hosts are gone, and stuck learners, by name, host or id. It needs no `--limit`.
      again:
        type: bool
        default: false
        description: Replace a healthy member that has been replaced before.
