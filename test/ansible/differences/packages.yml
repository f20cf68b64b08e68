- about: apt
  difference: Every change goes through apt-get, so `stdout` is its output, also for `deb`.
  reason: The host needs neither python3-apt nor aptitude.
  seen_in:
    - { case: system-packages, task: ['*A file', '*Remove', '*Purge', Check / *], key: result.std* }
    - { case: packages-apt, module: [apt, package], key: [result.std*, result.msg] }

- about: package modules
  difference: Errors in `msg` are worded differently, and a failed task may lack Ansible's incidental values.
  reason: An error names the cause and the next step.
  seen_in:
    - { case: packages-*, status: failed, key: [result.msg, result.std*] }
    - { case: packages-dnf, task: Disabled, key: result.failures }

- about: dnf
  difference: '`results` has no lines about groups and modules, and names a download by its URL.'
  reason: They come from dnf's own list of what it installs and removes.
  seen_in:
    - { case: packages-dnf, task: ['* group*', A URL], key: result.results* }
