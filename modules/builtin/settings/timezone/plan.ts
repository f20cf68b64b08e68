import type { Change, Host, Planner } from '#agent/api/plan.ts'
import { unitStates } from '#agent/os/systemd.ts'
import { badArguments, failure } from '#lib/errors.ts'
import { hasSystemd } from '../../system/programs.ts'
import type * as specs from './spec.ts'

const ZONES = '/usr/share/zoneinfo'
const LOCALTIME = '/etc/localtime'
/** Debian's second record of the zone. */
const TIMEZONE = '/etc/timezone'
const TIMEDATED = 'systemd-timedated'

export const timezone: Planner<typeof specs.timezone> = async ({ name, hwclock }, host) => {
  if (!name && !hwclock) throw badArguments('timezone needs `name` or `hwclock`', 'Give one of them.')
  const { files } = host
  const link = files.lstat(LOCALTIME)
  const zone = link ? (/zoneinfo\/(.+)/.exec(link.target ?? '')?.[1] ?? 'n/a') : 'UTC'
  const clock = /^LOCAL\s*$/m.test(files.readText('/etc/adjtime') ?? '') ? 'local' : 'UTC'
  const changes: Change[] = []
  if (hwclock && hwclock !== clock)
    changes.push(timedatectl('set-local-rtc', `${hwclock === 'local'}`, `${clock === 'local'}`))
  if (name && name !== zone) {
    requireZone(name, host)
    // A hardware clock that keeps local time has to be set to the new zone's.
    if ((hwclock ?? clock) === 'local' && host.live) changes.push(timedatectl('set-timezone', name, zone))
    else changes.push(...(await linkZone(name, host)))
  }
  const before = { ...(name && { name: zone }), ...(hwclock && { hwclock: clock }) }
  return { changes, result: { diff: { before, after: { ...(name && { name }), ...(hwclock && { hwclock }) } } } }
}

function requireZone(name: string, { files }: Host): void {
  const path = `${ZONES}/${name}`
  const isName = /^\w[\w+-]*(?:\/[\w+-]+)*$/.test(name)
  if (isName && files.stat(path)?.type === 'file' && files.readText(path)!.startsWith('TZif')) return
  throw failure(
    `The host has no time zone ${JSON.stringify(name)}`,
    'Choose one from `timedatectl list-timezones`, or install tzdata.',
  )
}

/** The files that timedatectl would leave. Written here, they have a diff and need no D-Bus. */
async function linkZone(name: string, host: Host): Promise<Change[]> {
  const changes: Change[] = [{ kind: 'link', path: LOCALTIME, target: `..${ZONES}/${name}` }]
  // The timedated of some releases keeps that file, and that of others does not know it.
  const isKept = host.files.stat(TIMEZONE) && (host.files.read(`/lib/systemd/${TIMEDATED}`)?.includes(TIMEZONE) ?? true)
  if (isKept) changes.push({ kind: 'write', path: TIMEZONE, content: `${name}\n` })
  // It runs for half a minute after each use, and would go on telling the old zone.
  if (host.live && hasSystemd(host) && (await unitStates(host, TIMEDATED)).ActiveState === 'active')
    changes.push({ kind: 'unit', action: 'restart', name: TIMEDATED })
  return changes
}

function timedatectl(verb: string, wanted: string, old: string): Change {
  const undo = old === 'n/a' ? undefined : { argv: ['timedatectl', verb, old] }
  return { kind: 'command', argv: ['timedatectl', verb, wanted], repeatable: true, undo }
}
