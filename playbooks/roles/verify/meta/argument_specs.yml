argument_specs:
  main:
    options:
      ready_timeout:
        type: int
        default: 120
        description: Seconds in which a node must work again.
