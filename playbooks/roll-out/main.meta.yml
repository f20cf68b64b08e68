argument_specs:
  roll-out:
    options:
      tasks:
        type: path
        required: true
        description: The file that holds your list of tasks.
      batch:
        type: str
        default: 1
        description: >-
          How many workers go at a time: a count, or a percentage such as `25%`. The inventory cannot set it.
