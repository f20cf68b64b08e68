argument_specs:
  window:
    options:
      window:
        type: raw
        description: >-
          Start no node outside these days and hours; the run fails there. An example is `-e "window='sat,sun
          22:00-04:00 Europe/Berlin'"`. Each part is optional, and the zone is UTC by default. It may also be a
          mapping of `days`, `hours` and `zone`.
  settle:
    options:
      settle_seconds:
        type: float
        default: 0
        description: Seconds to wait after each batch.
