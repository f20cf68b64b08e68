import { randomBytes } from 'node:crypto'
import { basename, dirname, resolve } from 'node:path'
import type { Change, Host, Planner, PlannerArgs } from '#agent/api/plan.ts'
import { readCrontab } from '#agent/os/crontab.ts'
import { lookUpUser } from '#agent/os/users.ts'
import { badArguments, failure, refuseBoth } from '#lib/errors.ts'
import { requireFolder } from '../../files/attributes.ts'
import { openForEdit } from '../../files/edit-file.ts'
import { expandPath } from '../../files/paths.ts'
import { hasProgram } from '../../system/programs.ts'
import type * as specs from './spec.ts'
import { namesOf, withJob, withVariable } from './table.ts'

type Args = PlannerArgs<typeof specs.cron>

export const cron: Planner<typeof specs.cron> = async (args, host) => {
  const { name, state, cron_file, user = host.user.name } = args
  const path = cron_file && resolve('/etc/cron.d', expandPath(host, cron_file))
  const entry = entryFor(args, path)
  if (!hasProgram(host.files, 'crontab')) throw failure('The host has no crontab program.', 'Install cron or cronie.')
  const text = (path ? openForEdit(host, path, { mayBeMissing: true }).text : await readCrontab(host, user)) ?? ''
  const before = text ? text.replace(/\r?\n$/, '').split(/\r?\n/) : []
  const lines = args.env ? withVariable(before, name, entry, args) : withJob(before, name, entry)
  const result = { ...namesOf(lines), cron_file }
  const warnings = path && !/^[\w-]+$/.test(basename(path)) ? [unloaded(path)] : []
  const isEdited = lines.join('\n') !== before.join('\n')
  // cron passes over a last line that has no end.
  if (!isEdited && !/[^\n]$/.test(text)) return { result, warnings }

  const content = lines.join('\n').replace(/\n*$/, lines.length > 0 ? '\n' : '')
  const isSpent = path && isEdited && !args.env && !content.trim()
  const change: Change = isSpent
    ? { kind: 'remove', path }
    : path
      ? write(host, path, content)
      : await install(host, user, content)
  const backup = args.backup ? `/tmp/crontab${randomBytes(4).toString('hex')}` : undefined
  const copy: Change[] = backup
    ? [{ kind: 'write', path: backup, content: text, mode: 0o600, replaceLink: true, why: 'backup', secret: true }]
    : []
  return { changes: [change, ...copy], result: { ...result, ...(isSpent && { state }), backup_file: backup }, warnings }
}

/** The job's line or the variable's value. Undefined if it is to go. */
function entryFor(args: Args, path: string | undefined): string | undefined {
  const { special_time: special, user, env } = args
  const times = [args.minute, args.hour, args.day, args.month, args.weekday]
  refuseBoth(args, 'insertafter', 'insertbefore')
  if (path === '/etc/crontab')
    throw badArguments('cron leaves /etc/crontab to the system.', 'Name a file in /etc/cron.d.')
  if (special && times.some((time) => time !== '*'))
    throw badArguments('`special_time` excludes the other times.', 'Keep one or the other.')
  if (env && /\s/.test(args.name))
    throw badArguments(`"${args.name}" is not the name of a variable.`, 'Write it like PATH.')
  if (args.state === 'absent') return undefined

  const job = args.job?.replace(/^[\r\n]+|[\r\n]+$/g, '')
  if (job === undefined) throw badArguments('cron needs a `job`.', 'Give one, or set `state: absent`.')
  if (/[\r\n]/.test(job)) throw badArguments('`job` has several lines.', 'Join them, or put them in a script.')
  if (path && !user) throw badArguments('`cron_file` needs a `user`.', 'Name the user that runs the job.')
  if (env) return job
  if (args.insertafter || args.insertbefore)
    throw badArguments('Only a variable has a place to be inserted at.', 'Set `env: true`, or leave the place out.')
  return (args.disabled ? '#' : '') + [...(special ? [`@${special}`] : times), ...(path ? [user] : []), job].join(' ')
}

function write(host: Host, path: string, content: string): Change {
  requireFolder(host, dirname(path))
  return { kind: 'write', path, content, mode: host.files.stat(path) ? undefined : 0o644 }
}

async function install(host: Host, user: string, text: string): Promise<Change> {
  if (await lookUpUser(host, user)) return { kind: 'crontab', user, text }
  throw failure(`The host has no user ${user}.`, 'Add the user first.')
}

function unloaded(path: string): string {
  return `cron may pass over ${path}, whose name has more than letters, digits, underscores and hyphens.`
}
