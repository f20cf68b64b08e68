import type * as specs from '../../../../protocol/modules/cluster.ts'
import { etcdCopyPaths } from '../../../cluster/etcd-members.ts'
import { findStaticPod } from '../../../cluster/static-pods.ts'
import type { Module } from '../../module.ts'

export const etcdCopy: Module<typeof specs.etcdCopy> = (args, host) => {
  if (!findStaticPod(host, 'etcd')) return { result: { skipped: true, msg: 'This host runs no etcd member' } }
  const name = args.name ?? host.runId
  const existing = () => Object.values(etcdCopyPaths(host, name)).find((path) => host.files.stat(path))
  return { changes: existing() ? [] : [{ kind: 'etcd-copy', name }], result: () => ({ path: existing() ?? null }) }
}
