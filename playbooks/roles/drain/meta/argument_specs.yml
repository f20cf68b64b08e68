argument_specs:
  main:
    options:
      drain_timeout:
        type: int
        default: 300
        description: Seconds until a drain gives up.
      delete_emptydir_data:
        type: bool
        default: false
        description: Evict pods with an emptyDir volume, whose data is lost.
      delete_unmanaged_pods:
        type: bool
        default: false
        description: Evict pods that no controller will recreate.
