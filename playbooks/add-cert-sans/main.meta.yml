argument_specs:
  add-cert-sans:
    options:
      sans:
        type: list
        required: true
        description: The names and addresses to add, such as `api.example,203.0.113.7`.
