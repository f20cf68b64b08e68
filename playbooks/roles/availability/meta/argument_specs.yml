argument_specs:
  main:
    options:
      allow_downtime:
        type: bool
        default: false
        description: Take a control plane out of service although no other can take over.
  restart:
    options:
      allow_downtime:
        type: bool
        default: true
        description: Go on with a warning where the API pauses while a control plane restarts. `false` refuses.
