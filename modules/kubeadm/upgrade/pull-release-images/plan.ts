import type { Change, Planner } from '#agent/api/plan.ts'
import { criSocket, DOCKERSHIM } from '#agent/kubeadm/kubelet.ts'
import { findStaticPod } from '#agent/kubeadm/static-pods.ts'
import { refuse } from '#lib/errors.ts'
import { imagesOf } from '../images.ts'
import { fetchedKubeadm } from '../node-edits.ts'
import type * as specs from './spec.ts'

export const pullReleaseImages: Planner<typeof specs.pullReleaseImages> = async ({ version, upgrade }, host) => {
  if (criSocket(host) === DOCKERSHIM)
    refuse('kubelet drives Docker itself, which ends with 1.23', 'Move the node to containerd or cri-dockerd first.')
  if (!host.files.stat(fetchedKubeadm(host, version).program))
    return { result: { skipped: true, msg: `${version} has not been fetched` } }
  const { configuration, kubeProxy, hasCoreDns } = upgrade.cluster
  const isPlane = findStaticPod(host, 'kube-apiserver') !== undefined
  const isAddon = (image: string) =>
    (kubeProxy && image.includes('/kube-proxy:')) || (hasCoreDns && image.includes('/coredns:'))
  const images = (await imagesOf(host, configuration, version)).filter((image) => isPlane || isAddon(image))
  return { changes: images.map((image): Change => ({ kind: 'pull-image', image, bookkeeping: true })) }
}
