argument_specs:
  quarantine-stray-manifests:
    options: {}
