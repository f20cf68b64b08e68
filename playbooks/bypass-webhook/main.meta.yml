argument_specs:
  bypass-webhook:
    options:
      webhook:
        type: str
        required: true
        description: >-
          The configuration, such as `ingress-nginx-admission`, or the one webhook that the error names. `nodemend
          doctor --only webhook` finds the broken ones.
