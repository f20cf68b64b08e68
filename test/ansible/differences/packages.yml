- about: apt
  difference: Every change goes through apt-get, so `stdout` is its output, also for `deb`.
  reason: The host needs neither python3-apt nor aptitude.
  seen_in:
    - { case: system-packages, task: ['*A file', '*Remove', '*Purge', Check / *], key: result.std* }
