import { join } from 'node:path'
import type { EtcdEntry } from '../api/etcd.ts'
import type { HasFiles, Host } from '../api/host.ts'
import { findStaticPod, flagsOf } from './static-pods.ts'

/** etcd walks its whole index from the page's first key on, so small pages cost it dearly. */
const PAGE = 5000
/** The lowest key, and as the end of a range, no end. */
const NUL = '\0'

/** Every key of the host's own member, in order and without its value. It needs no quorum. */
export async function* liveKeys(host: Host): AsyncGenerator<EtcdEntry> {
  for (let from = NUL; ;) {
    const { entries, more } = await host.etcd().range({ from, to: NUL, limit: PAGE, keysOnly: true })
    yield* entries
    if (!more) return
    from = entries.at(-1)!.key + NUL
  }
}

/** kubeadm makes these. An API server fills an empty etcd with namespaces and roles, but with neither of them. */
export function kubeadmKeys(host: HasFiles): string[] {
  const apiServer = findStaticPod(host, 'kube-apiserver')
  const prefix = (apiServer && flagsOf(apiServer)['etcd-prefix']) || '/registry'
  return ['kube-system/kubeadm-config', 'kube-public/cluster-info'].map((name) => join('/', prefix, 'configmaps', name))
}

/** False for a member that was wiped and has founded an empty cluster. */
export async function holdsCluster(host: Host, url?: string): Promise<boolean> {
  const found = await Promise.all(kubeadmKeys(host).map((from) => host.etcd().range({ from, keysOnly: true }, url)))
  return found.some(({ entries }) => entries.length > 0)
}
