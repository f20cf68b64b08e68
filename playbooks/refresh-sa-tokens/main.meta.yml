argument_specs:
  refresh-sa-tokens:
    options:
      delete_emptydir_data:
        type: bool
        default: false
        description: Also recreate pods with an emptyDir volume, whose data is lost.
