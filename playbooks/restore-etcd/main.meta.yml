argument_specs:
  restore-etcd:
    options:
      backup:
        type: str
        required: true
        description: >-
          `last`, an archive of backup-etcd or a snapshot on this machine, or `HOST:PATH` for a copy on a host.
      backup_identity:
        type: str
        description: The file with the age key of an encrypted backup.
      backup_dir:
        type: str
        description: Where to look for `last`. By default, in every folder that a backup has gone to.
      lost_members:
        type: list
        default: []
        description: The members that are gone for good, by name, host or id. The restored cluster is without them.
      rebuild_host:
        type: str
        description: Which of several fresh hosts is to become the lost control plane.
      allow_unknown_cluster:
        type: bool
        default: false
        description: Take a snapshot that does not show which cluster it is of.
