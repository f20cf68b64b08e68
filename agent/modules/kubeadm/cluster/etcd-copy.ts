import type * as specs from '../../../../protocol/modules/cluster.ts'
import { etcdCopyPaths } from '../../../cluster/etcd-members.ts'
import { findEtcd } from '../../../cluster/local-etcd.ts'
import type { Host } from '../../../host/host.ts'
import type { Module } from '../../module.ts'

const TRIES = 3

export const etcdCopy: Module<typeof specs.etcdCopy> = async (args, host) => {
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
