argument_specs:
  renew-certs:
    options:
      renew_within_days:
        type: float
        default: 30
        description: Renew what expires within so many days.
