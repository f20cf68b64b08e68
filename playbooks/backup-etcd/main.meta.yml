argument_specs:
  backup-etcd:
    options:
      backup_dir:
        type: str
        description: The folder on this machine that takes the backup. By default, `backups` in the state folder.
      keep:
        type: int
        default: 14
        description: How many good backups of this cluster to keep in that folder.
      backup_recipient:
        type: list
        elements: str
        description: >-
          A public key of age, `age1...`, or several with commas between them. The backup is encrypted for them before
          it leaves the host.
