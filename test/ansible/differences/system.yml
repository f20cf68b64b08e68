- about: commands and the system
  difference: Errors and notes in `msg` are worded differently, and a program that is not found keeps its `cmd` as a list.
  reason: An error names the cause and the next step. `rc`, `stdout`, `stderr` and "non-zero return code" are the same.
  seen_in:
    - { module: [command, shell, script, wait_for], status: skipped, key: result.msg }
    - { module: [command, shell], key: result.msg, ansible: ['* run *', Unable to change *, Error executing *] }
    - { case: system-commands, task: No program, key: result.cmd }
    - { module: [apt, sysctl], status: failed, key: [result.msg, result.rc, result.std*, result.cache_*] }

- about: raw, script
  difference: They get no terminal, so lines end without a carriage return and `stderr` stays apart from `stdout`.
  reason: The output is then that of `command`.
  seen_in:
    - { module: [raw, script], key: result.stderr*, ansible: Shared connection * }

- about: script
  difference: The script must be UTF-8 text, and is handed to the interpreter of its `#!` line.
  reason: It then runs where the temporary folder is mounted noexec.

- about: systemd, service
  difference: '`enabled: false` on a static unit is no change, and a preview knows the unit files of earlier tasks.'
  reason: A second run changes nothing, and a preview should say what the run will do.

- about: systemd, service
  difference: Unless the task registers its result or tests it in a condition, `status` in the output may hold only the unit's three states.
  reason: Asking for all of it takes several times as long.
  seen_in:
    - {
        case: system-services,
        task: [Stop, Check / Stop],
        key: [result.status.Id, result.status.SubState, result.status.FragmentPath],
      }

- about: sysctl
  difference: The other lines of the file stay as they are, and a file that was written counts as a change if the reload fails.
  reason: An edit changes only the lines that it must, and every change is reported.
  seen_in:
    - { case: system-services, task: Unknown, key: result.changed }
    - { case: system-services, key: recap }

- about: reboot
  difference: It finishes only when the host reports a valid, new boot id, and refuses any host that shares the controller's kernel.
  reason: A host that is going down may answer with an error text, which is not a new boot.

- about: setup
  difference: '`ansible_fqdn` comes from /etc/hosts alone, and `ansible_kernel` from /proc/sys/kernel/osrelease.'
  reason: Gathering facts must not wait for a name server that is down.
