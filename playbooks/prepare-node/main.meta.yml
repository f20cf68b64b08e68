argument_specs:
  prepare-node:
    options:
      leave_alone:
        type: list
        elements: str
        choices: [swap, modules, sysctls, units]
        default: []
        description: The steps to leave out.
