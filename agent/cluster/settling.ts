import type { Change } from '../../protocol/change.ts'
import type { Host } from '../host/host.ts'
import type { Wait } from '../modules/module.ts'
import { staticPodSettles } from './running-pods.ts'

const COMPONENTS = ['etcd', 'kube-apiserver', 'kube-controller-manager', 'kube-scheduler']

export function isControlPlane({ files }: Host): boolean {
  return files.stat(manifestOf('kube-apiserver')) !== undefined
}

/** kubelet restarts a pod whose manifest was restored; these are the waits for that. */
export function settlingAfter(changes: Change[], host: Host): Wait[] {
  const written = changes.flatMap((change) => (change.kind === 'write' ? [change.path] : []))
  return COMPONENTS.filter((component) => written.includes(host.files.realpath(manifestOf(component)))).map(
    (component) => staticPodSettles(host, component),
  )
}

function manifestOf(component: string): string {
  return `/etc/kubernetes/manifests/${component}.yaml`
}
