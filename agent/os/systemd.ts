import { NodemendError } from '#lib/errors.ts'
import type { Command } from '#protocol/change.ts'
import type { Host } from '../api/host.ts'
import { askSystemd } from './systemd-socket.ts'

const STATES = ['LoadState', 'ActiveState', 'UnitFileState']

/** A user's manager is found through a variable that sudo does not set. */
export function systemctl({ environment, user }: Host, words: string[], flags: string[] = []): Command {
  const argv = ['systemctl', ...flags, ...words]
  if (!flags.includes('--user')) return { argv }
  return { argv, env: { XDG_RUNTIME_DIR: environment.XDG_RUNTIME_DIR ?? `/run/user/${user.uid}` } }
}

/** A unit's properties. One that does not exist has `LoadState: not-found`. */
export async function showUnit(host: Host, name: string, flags?: string[]): Promise<Record<string, string>> {
  const { argv, env } = systemctl(host, ['show', '--', name], flags)
  const { rc, stdout, stderr } = await host.query(argv, { env })
  if (rc !== 0) throw new NodemendError('task-failed', `systemctl show ${name} failed: ${stderr.trim()}`)
  return Object.fromEntries([...stdout.matchAll(/^(\w+)=(.*)$/gm)].map((match) => [match[1]!, match[2]!]))
}

/** At least its `LoadState`, `ActiveState` and `UnitFileState`. Even `systemctl show -p` costs 9 ms of CPU more a call. */
export async function unitStates(host: Host, name: string): Promise<Record<string, string>> {
  // What systemctl makes of other names, such as paths and those with a dot, is left to it.
  const [, service] = /^([\w@-]+)(?:\.service)?$/.exec(name) ?? []
  const mayAsk = service && host.live && host.user.uid === 0
  return (mayAsk && (await askSystemd(`${service}.service`, STATES))) || showUnit(host, name)
}
