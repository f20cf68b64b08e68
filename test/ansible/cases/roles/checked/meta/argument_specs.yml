argument_specs:
  main:
    short_description: Paints a wall
    author: Nobody
    options:
      coats: { type: int, required: true, description: How many. }
      shade: { choices: [red, blue], aliases: [colour] }
      brushes:
        type: list
        elements: dict
        options:
          width: { type: float, required: true }
          soft: { type: bool, default: false }
  other:
    options:
      size: { type: bytes, required: true }
