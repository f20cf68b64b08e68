argument_specs:
  reboot-for-kernel:
    options:
      batch:
        type: str
        default: 1
        description: >-
          How many workers go at a time: a count, or a percentage such as `25%`. The inventory cannot set it.
      kernel:
        type: str
        description: The kernel release that is to run. By default, the newest installed one of the flavour that boots.
      require_paths:
        type: list
        description: Paths that must exist after the reboot, such as `/proc/1/ns/cgroup`.
      skip_checks:
        type: list
        choices: [boot_entry, modules, swap, sysctls, certificates]
        description: Checks before the reboot to leave out.
      reboot_timeout:
        type: float
        default: 600
        description: Seconds to wait for a host to answer again.
      again:
        type: bool
        default: false
        description: Try again on a host that came back on the wrong kernel.
