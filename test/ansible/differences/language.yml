- about: handlers
  difference: If an interrupted run notified a handler and never ran it, the next run of that playbook runs it.
  reason: Otherwise a changed file could stay unused, with no restart.

- about: facts
  difference: What a host reports cannot set a connection variable such as `ansible_host`.
  reason: '[Hosts are not trusted](safety.md#security-model).'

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

- about: async
  difference: 'With `poll: 0` only a command is left running. Any other module does its work first, and is a job that has ended.'
  reason: Every other change is made under the host's lock and goes to the journal, so that it can be rolled back.
  seen_in:
    - { case: language-async*, task: Collect them, key: result.results.*.attempts }

- about: argument specs
  difference: The errors of `validate_argument_spec` are worded differently, and a role's spec really sets its defaults.
  reason: A default is then written in one place.
  seen_in:
    - { case: language-specs, module: validate_argument_spec, status: failed, key: ['*.msg', '*.argument_errors'] }

- about: vars_prompt
  difference: Without a terminal and a default, the variable stays unset. Ansible sets it to the text `None`.
  reason: A task must not act on an answer that nobody gave.

- about: strategy
  difference: Under `free`, `any_errors_fatal` and `max_fail_percentage` stop each host before its next task.
  reason: Ansible only warns of them there, and goes on after the failure that was to end the play.
