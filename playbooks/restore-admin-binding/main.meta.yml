argument_specs:
  restore-admin-binding:
    options: {}
