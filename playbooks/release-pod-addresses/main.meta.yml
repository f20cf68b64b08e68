argument_specs:
  release-pod-addresses:
    options: {}
