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

- about: apt_key
  difference: A keyring does not note when a key came from a key server, and a key that is expired or has another id is not added.
  reason: Keyrings are written without gpg, and a task that fails should change nothing.
  seen_in:
    - { case: packages-apt-sources, file: served.gpg~ }

- about: apt_repository
  difference: A password in the line is masked in the output.
  reason: It is a secret.
  seen_in:
    - { case: packages-apt-sources, key: result.repo, ansible: '*hidden*' }

- about: apt
  difference: A name with `>=` fails if no repository has such a version, and a wildcard with nothing to remove is no error.
  reason: Ansible would install a version that is too low, and a second run should end as the first did.
