argument_specs:
  compact-etcd:
    options:
      quota_bytes:
        type: raw
        description: Raise each member's quota to this first, in bytes or as in `4GiB`. It restarts one member at a time.
      again:
        type: bool
        default: false
        description: Compact and defragment even if there is little to gain.
      allow_downtime:
        type: bool
        default: true
        description: Go on with a warning where etcd has too few members to keep its quorum. `false` refuses.
