- about: modules that are not native
  difference: One that raises an exception or prints no result has another `msg`, and its traceback is in `module_stderr`.
  reason: The message is then the same under every version of ansible-core.
  seen_in:
    - { case: python-modules, task: '*Raise', key: result.msg }

- about: modules that are not native
  difference: A check skips one that does not use `AnsibleModule`, where Ansible runs it.
  reason: Nothing shows that it would leave the host alone.
