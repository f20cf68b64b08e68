- about: mount, hostname, timezone, selinux
  difference: Errors and notes in `msg` are worded differently, and in check mode `hostname` gives the facts of the new name.
  reason: An error names the cause and the next step, and later tasks of a preview plan against earlier ones.
  seen_in:
    - { module: [mount, hostname, timezone, selinux], status: failed, key: [result.msg, result.details] }
    - { module: timezone, key: result.msg }
    - {
        case: settings-host,
        task: Check / Rename,
        key: [result.ansible_facts.ansible_fqdn, result.ansible_facts.ansible_domain],
      }

- about: mount
  difference: A remount that fails is an error, where Ansible goes on to unmount and mount. fstab is written after the mount.
  reason: A volume is not taken from its users unasked, and fstab never gets a line that would stop the next boot.

- about: setup
  difference: "`lvm` comes from /etc/lvm/backup, `system_capabilities` lists the names of those held, and what only ethtool, lspci, facter and ohai tell is left out, as are systemd's `features`."
  reason: Each would take one or more programs, on every host and at every run.

- about: reboot
  difference: With `boot_time_command`, both its output and the boot id must change.
  reason: A time that is worked out from the uptime can differ by a second without any reboot.
