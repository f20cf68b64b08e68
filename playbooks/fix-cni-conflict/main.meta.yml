argument_specs:
  fix-cni-conflict:
    options:
      cni_keep:
        type: str
        description: The name of the file that should be used, where that is not clear.
      delete_emptydir_data:
        type: bool
        default: false
        description: Also recreate pods with an emptyDir volume, whose data is lost.
