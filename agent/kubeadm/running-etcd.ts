// An etcd member that is a systemd unit, compared with its files.
import type { Host } from '../api/host.ts'
import type { Wait } from '../api/plan.ts'
import { etcdFlags, findEtcd, type LocalEtcd } from './local-etcd.ts'
import { runningService } from './running-service.ts'
import { changedSince, staleInFlags } from './stale-credentials.ts'
import { HELD_STOPPED, isUnitHeld, refuseStopped } from './stopped-pods.ts'

export type EtcdUnit = Extract<LocalEtcd, { runs: 'unit' }>

/** A member reads these only while it has no data. */
const FIRST_START_FLAG = /^initial-cluster/

export function findEtcdUnit(host: Host): EtcdUnit | undefined {
  const etcd = findEtcd(host)
  return etcd?.runs === 'unit' ? etcd : undefined
}

/** Why it needs a restart, if it does. The answer follows its name. */
export async function etcdUnitDifference(host: Host, etcd: EtcdUnit): Promise<string | undefined> {
  if (isUnitHeld(host, etcd.service)) return HELD_STOPPED
  const running = await runningService(host, etcd.service)
  if (!running) return 'is not running'
  const argv = host.files.readText(`/proc/${running.pid}/cmdline`)?.split('\0') ?? []
  const environment = running.variables.map(({ name, value }): [string, string] => [name, value])
  const actual = etcdFlags(argv, environment)
  const differs = Object.entries(etcd.flags).some(
    ([flag, value]) => !FIRST_START_FLAG.test(flag) && actual[flag] !== value,
  )
  // A process does not show what a wrapper or a --config-file gives it, so only a newer file makes a difference count.
  const edited = differs ? changedSince(host, etcd.sources, running.started) : undefined
  return edited ?? staleInFlags(host, { name: 'etcd', ...etcd }, running.started)
}

export function etcdUnitSettles(host: Host, etcd: EtcdUnit, healthy = true): Wait {
  return {
    what: `etcd to run as its files say${healthy ? ' and be healthy' : ''}`,
    timeout: 240,
    hint: `Look at \`journalctl -u ${etcd.service}\`.`,
    async until() {
      refuseStopped(host, ['etcd'])
      const difference = await etcdUnitDifference(host, etcd)
      return difference ? `it ${difference}` : !healthy || host.etcd().health()
    },
  }
}
