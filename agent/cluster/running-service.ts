import { uptime } from 'node:os'
import type { Variable } from '../formats/assignments.ts'
import type { Host } from '../host/host.ts'
import { showUnit } from '../host/systemd.ts'
import type { Wait } from '../modules/module.ts'

const DOCKER_PROXIES = 'http_proxy={{.HTTPProxy}}\nhttps_proxy={{.HTTPSProxy}}\nno_proxy={{.NoProxy}}'

/** Undefined while it does not run. `started` is in milliseconds since 1970. */
export async function runningService(
  host: Host,
  service: string,
): Promise<{ pid: number; started: number; variables: Variable[] } | undefined> {
  const { MainPID, ExecMainStartTimestampMonotonic } = await showUnit(host, `${service}.service`)
  if (!Number(MainPID)) return undefined
  const entries = (host.files.readText(`/proc/${MainPID}/environ`) ?? '').split('\0')
  // What daemon.json sets is not in the process's environment.
  if (service === 'docker')
    entries.push(...(await host.query(['docker', 'info', '--format', DOCKER_PROXIES])).stdout.split('\n'))
  return {
    pid: Number(MainPID),
    started: Date.now() - uptime() * 1000 + Number(ExecMainStartTimestampMonotonic) / 1000,
    variables: entries.flatMap((entry) => {
      const [, name, value] = /^(\w+)=(.+)$/s.exec(entry) ?? []
      return name && value ? { name, value } : []
    }),
  }
}

export function serviceRuns(host: Host, service: string): Wait {
  return {
    what: `${service} to run again`,
    timeout: 120,
    hint: `See \`journalctl -u ${service}\` on the host.`,
    async until() {
      const { ActiveState, SubState } = await showUnit(host, `${service}.service`)
      return ActiveState === 'active' || `it is ${ActiveState} (${SubState})`
    },
  }
}
