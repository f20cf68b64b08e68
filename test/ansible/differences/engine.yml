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
