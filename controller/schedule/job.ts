import { spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import type { Option } from 'commander'
import { badUsage, failure, messageOf, NodemendError } from '#lib/errors.ts'
import { parseExtraVars } from '../inventory/extra-vars.ts'
import { packagePath } from '../model/paths.ts'
import { mask } from '../secrets/index.ts'

/** What decides where the state is, and what ansible.cfg would. A scheduler's environment has none of it. */
const CARRIED =
  /^(?:XDG_(?:STATE|CACHE)_HOME|NODE_EXTRA_CA_CERTS|ANSIBLE_(?:CONFIG|INVENTORY|FORKS|BECOME(?:_USER|_EXE|_FLAGS)?|REMOTE_(?:USER|PORT)|(?:ROLES|COLLECTIONS)_PATH|LIBRARY|MODULE_UTILS|PYTHON_INTERPRETER|HOST_KEY_CHECKING|SSH_(?:(?:COMMON_|EXTRA_)?ARGS|EXECUTABLE)|VAULT_IDENTITY_LIST|\w+_(?:KEY|PASSWORD)_FILE))$/
const PATH_FLAGS = ['vaultPasswordFile', 'privateKey', 'metricsFile', 'report', 'logFile', 'checks']

/** The flags of `drift` that a schedule looks at. It passes the others on unread. */
interface JobFlags {
  extraVars?: string[]
  notify?: string[]
  privateKey?: string
  connection?: string
}

export type JobKind = 'check' | 'backup'

/** A command that needs nothing from the shell that it was written in. */
export interface Job {
  name: string
  minutes: number
  /** Seconds. */
  deadline: number
  /** Where ansible.cfg is looked for. */
  folder: string
  argv: string[]
}

export interface Scheduler {
  text: (job: Job) => string
  /** These two give what to tell the user. */
  install: (job: Job) => string
  remove: (name: string) => string
  installed: () => string[]
}

export function jobOf(
  playbooks: string[],
  flags: JobFlags & { name: string; deadline: number },
  options: Option[],
  minutes: number,
  kind: JobKind = 'check',
): Job {
  refuseSecrets(flags)
  const words = options.flatMap((option) => {
    const key = option.attributeName()
    const value = flags[key as keyof JobFlags]
    if (!option.required) return Array.from({ length: Number(value ?? 0) }, () => option.long!)
    return [value ?? []].flat().flatMap((item) => [option.long!, absolute(key, String(item))])
  })
  const environment = Object.entries(process.env).filter(([name, value]) => value && CARRIED.test(name))
  const argv = [
    ...(environment.length > 0 ? ['/usr/bin/env', ...environment.map(([name, value]) => `${name}=${value}`)] : []),
    process.execPath,
    packagePath('dist/nodemend.cjs'),
    kind === 'check' ? 'drift' : 'run',
    ...playbooks.map((playbook) => (/[/.]/.test(playbook) ? resolve(playbook) : playbook)),
    ...words,
  ]
  const job = { name: flags.name, minutes, deadline: flags.deadline, folder: process.cwd(), argv }
  const broken = [job.folder, ...argv].find((word) => /[\0-\x1f\x7f]/.test(word))
  if (broken === undefined) return job
  throw new NodemendError('usage', `${JSON.stringify(broken)} has a control character, which a schedule cannot hold.`, {
    hint: 'Rename the file, or move the value to a file and give it with -e @FILE.',
  })
}

export function warningsAbout({ notify = [], privateKey, connection }: JobFlags, kind: JobKind): string[] {
  const exposed = notify.some((target) => !target.startsWith('@'))
  const mayNeedAgent = process.env.SSH_AUTH_SOCK && !privateKey && connection !== 'local'
  return [
    ...(exposed
      ? ["Other users can read the webhook's URL in the process list. --notify @FILE keeps it private."]
      : []),
    ...(mayNeedAgent ? [`A scheduled ${kind} has no SSH agent. It needs a key file without a passphrase.`] : []),
  ]
}

/** Runs `crontab` or `systemctl`. Gives its output, or nothing if it failed with the `tolerated` message. */
export function runTool(argv: string[], { input, tolerated }: { input?: Buffer; tolerated?: RegExp } = {}): Buffer {
  const { error, status, stdout, stderr } = spawnSync(argv[0]!, argv.slice(1), {
    input,
    env: { ...process.env, LC_ALL: 'C' },
    timeout: 60_000,
  })
  if (status === 0) return stdout
  if (!error && tolerated?.test(String(stderr))) return Buffer.alloc(0)
  const cause = error ? messageOf(error) : String(stderr).trim()
  const hint = `Use ${argv[0] === 'crontab' ? '--systemd' : 'a cron line'}, or print the schedule and install it yourself.`
  throw failure(`${argv.join(' ')} failed: ${cause}`, hint)
}

function absolute(key: string, value: string): string {
  if (value.startsWith('@') && ['notify', 'extraVars', 'limit'].includes(key)) return `@${resolve(value.slice(1))}`
  const isPath = key === 'inventory' ? existsSync(value) : PATH_FLAGS.includes(key) && !value.startsWith('~')
  return isPath ? resolve(value) : value
}

function refuseSecrets({ extraVars = [], notify = [] }: JobFlags): void {
  const inline = [
    parseExtraVars(extraVars.filter((text) => !text.startsWith('@'))),
    notify.filter((text) => !text.startsWith('@')),
  ]
  if (mask(inline) === inline) return
  const message = 'A secret on the command line would stand in the schedule and in the process list.'
  const hint = 'Put it in a file of your own, and give -e @FILE or --notify @FILE.'
  throw badUsage(message, hint)
}
