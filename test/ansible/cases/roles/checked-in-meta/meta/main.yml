dependencies:
  - { role: checked, coats: '2', colour: red, brushes: [width: 1] }
argument_specs:
  main:
    options:
      depth: { type: int }
