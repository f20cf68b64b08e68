- about: errors
  difference: The `msg` of an error in a template, a loop, a timeout or a connection is worded differently.
  reason: An error names the cause and the next step. The messages of `fail` and `assert` are the same.
  seen_in:
    - { case: language-*, key: result.msg, ansible: ['Task failed: *', The `loop` value *] }
    - { case: language-includes, task: Load nothing, key: result.* }
    - { case: language-results, task: Broken judge, key: [result.msg, result.failed_when_result] }
    - { case: language-results, key: [result.failed_when_suppressed_exception, result.timedout] }

- about: run_once
  difference: When the task fails in a block, every host goes to its `rescue`. Ansible drops all but the first silently.
  reason: A host should not leave the play unless the recap says that it failed.
  seen_in:
    - { case: language-lost-batch, host: five }

- about: add_host, group_by
  difference: They count as changed only if the host's groups or variables change.
  reason: A second call changes nothing.
  seen_in:
    - { case: language-variables, task: [Add again, Group again], key: status }
    - { case: language-variables, key: recap }

- about: pause
  difference: Its result is registered for every host of the batch. Ansible registers it for the first alone.
  reason: The answer was given for all of them.
  seen_in:
    - { case: language-start, host: two, task: Is taken once for all }
    - { case: language-start, host: two, key: recap }
