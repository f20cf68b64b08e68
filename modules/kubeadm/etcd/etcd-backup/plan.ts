import type { Host, Planner } from '#agent/api/plan.ts'
import { etcdCopyPaths } from '#agent/kubeadm/etcd-members.ts'
import { findEtcd } from '#agent/kubeadm/local-etcd.ts'
import type * as specs from './spec.ts'

const TRIES = 3

export const etcdBackup: Planner<typeof specs.etcdBackup> = async (args, host) => {
  if (!findEtcd(host)) return { result: { skipped: true, msg: 'This host runs no etcd member' } }
  const name = args.name ?? host.runId
  const existing = () => Object.values(etcdCopyPaths(host, name)).find((path) => host.files.stat(path))
  if (existing()) return { result: { path: existing() } }
  const method = args.method ?? ((await answers(host)) ? 'snapshot' : 'offline')
  return { changes: [{ kind: 'etcd-copy', name, method }], result: () => ({ path: existing() ?? null, method }) }
}

/** A snapshot needs no quorum, and one slow answer says little. */
async function answers(host: Host): Promise<boolean> {
  for (let tries = 0; tries < TRIES; tries++) if (await host.etcd().serves()) return true
  return false
}
