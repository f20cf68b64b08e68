import { defaulted, defineSpec, flag, oneOf, optional, path, required, text } from '#protocol/spec.ts'
import { accountName, line, state } from '../arguments.ts'

export const cron = defineSpec({
  name: 'cron',
  about: "Keeps a job or a variable in a user's crontab, or in a file of /etc/cron.d.",
  args: {
    name: required(line, 'What the job is known by, in an `#Ansible:` comment above it; or the name of the variable.'),
    job: optional(text, 'The command, or the value of the variable.', ['value']),
    state,
    user: optional(
      accountName,
      "Whose crontab it is, or who runs the job of a `cron_file`. The default is the task's user.",
    ),
    cron_file: optional(path, 'A file to use instead, relative to /etc/cron.d. It is removed with its last job.'),
    minute: defaulted(line, '*', 'The minute, as cron writes it.'),
    hour: defaulted(line, '*', 'The hour.'),
    day: defaulted(line, '*', 'The day of the month.', ['dom']),
    month: defaulted(line, '*', 'The month.'),
    weekday: defaulted(line, '*', 'The day of the week.', ['dow']),
    special_time: optional(
      oneOf('reboot', 'yearly', 'annually', 'monthly', 'weekly', 'daily', 'hourly'),
      'In place of those five.',
    ),
    disabled: defaulted(flag, false, 'Keep the job commented out.'),
    env: defaulted(flag, false, 'It is a variable. A new one goes to the top.'),
    insertafter: optional(text, 'Put a new variable after the one of this name.'),
    insertbefore: optional(text, 'Put it before the one of this name.'),
    backup: defaulted(flag, false, 'Keep a copy of the old table in /tmp.'),
  },
  returns: { jobs: 'The names of all its jobs; `envs` has those of its variables.', backup_file: 'The copy.' },
  readsAhead: true,
})
