import { uptime } from 'node:os'
import type { Host } from '../api/host.ts'
import type { Wait } from '../api/plan.ts'
import type { Variable } from '../formats/assignments.ts'
import { showUnit } from '../os/systemd.ts'

/** A service that rejects its configuration ends well within this. */
const STAYS_UP_MS = 2000
const LOG_LINES = 15
const LONGEST_LOG_LINE = 600
const DOCKER_PROXIES = 'http_proxy={{.HTTPProxy}}\nhttps_proxy={{.HTTPSProxy}}\nno_proxy={{.NoProxy}}'

/** Undefined while it does not run. `started` is in milliseconds since 1970. */
export async function runningService(
  host: Host,
  service: string,
): Promise<{ pid: number; started: number; variables: Variable[] } | undefined> {
  const properties = await showUnit(host, `${service}.service`)
  const { MainPID } = properties
  if (!Number(MainPID)) return undefined
  const entries = (host.files.readText(`/proc/${MainPID}/environ`) ?? '').split('\0')
  // What daemon.json sets is not in the process's environment.
  if (service === 'docker')
    entries.push(...(await host.query(['docker', 'info', '--format', DOCKER_PROXIES])).stdout.split('\n'))
  return {
    pid: Number(MainPID),
    started: startOf(properties),
    variables: entries.flatMap((entry) => {
      const [, name, value] = /^(\w+)=(.+)$/s.exec(entry) ?? []
      return name && value ? { name, value } : []
    }),
  }
}

/** systemd calls a simple service active as soon as it has forked, so it has to stay up for a while too. */
export function serviceRuns(host: Host, service: string): Wait {
  const unit = /\.(?:service|socket|timer|target|mount|automount|path|swap|slice)$/.test(service)
    ? service
    : `${service}.service`
  return {
    what: `${service} to run again`,
    timeout: 120,
    hint: `See \`journalctl -u ${service}\` on the host.`,
    evidence: () => unitLog(host, unit),
    async until() {
      const properties = await showUnit(host, unit)
      const { LoadState, ActiveState, SubState, Type, Result, MainPID } = properties
      const hasNoProcess =
        LoadState === 'not-found' || (Type === 'oneshot' && ActiveState === 'inactive' && Result === 'success')
      if (ActiveState !== 'active') return hasNoProcess || `it is ${ActiveState} (${SubState})`
      const isYoung = Number(MainPID) > 0 && Date.now() - startOf(properties) < STAYS_UP_MS
      return !isYoung || 'it has only just started'
    },
  }
}

/** The end of a unit's log, to quote in an error. */
export async function unitLog(host: Host, unit: string): Promise<string> {
  const argv = ['journalctl', '--no-pager', '--quiet', '-o', 'cat', '-n', String(LOG_LINES), '-u', unit]
  const { stdout } = await host.query(argv, { timeout: 5 }).catch(() => ({ stdout: '' }))
  const lines = [...new Set(stdout.trim().split('\n'))].map((line) => `  ${line.slice(0, LONGEST_LOG_LINE)}`)
  return stdout.trim() ? [`The log of ${unit} ends:`, ...lines].join('\n') : `The log of ${unit} is empty.`
}

export function startOf({ ExecMainStartTimestampMonotonic }: Record<string, string>): number {
  return Date.now() - uptime() * 1000 + Number(ExecMainStartTimestampMonotonic) / 1000
}
