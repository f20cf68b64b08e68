argument_specs:
  main:
    options:
      allow_downtime:
        type: bool
        default: false
        description: Take a control plane out of service although no other can take over.
