import { NodemendError } from '#lib/errors.ts'
import type { Host } from '../api/host.ts'
import { askSystemd } from './systemd-socket.ts'

const STATES = ['LoadState', 'ActiveState', 'UnitFileState']

/** A unit's properties. One that does not exist has `LoadState: not-found`. */
export async function showUnit(host: Host, name: string): Promise<Record<string, string>> {
  const { rc, stdout, stderr } = await host.query(['systemctl', 'show', '--', name])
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
