// What a repair can expect of the control plane's pods, given the faults that it leaves.
import type { Host } from '#agent/api/host.ts'
import { findCredentialFaults } from '#agent/kubeadm/credential-faults.ts'
import { findLostManifests } from '#agent/kubeadm/lost-manifests.ts'
import { findFileFaults, findVolumeFaults } from '#agent/kubeadm/pod-paths.ts'
import { findRejections } from '#agent/kubeadm/rejected-flags.ts'
import { listContainers } from '#agent/kubeadm/running-pods.ts'
import { findStaticPod, type StaticPod } from '#agent/kubeadm/static-pods.ts'
import { watchingRestarts } from '#agent/kubeadm/watched-restarts.ts'
import { CONTROL_PLANE } from '#protocol/control-plane.ts'
import type { Cure } from '#protocol/manifest-cure.ts'

/** Those in a manifest that parses, each in a whole clause. */
export async function faultsOfPod(host: Host, pod: StaticPod): Promise<{ problem: string; cure?: Cure }[]> {
  const rejections = await findRejections(watchingRestarts(host), pod)
  const files = await findFileFaults(host, pod)
  return [
    ...rejections.map(({ said, cure }) => ({ problem: `${pod.name} says: ${said}`, cure })),
    ...files.map(({ flag, path, problem, cure }) => ({
      problem: `${pod.name} has --${flag}, and ${path} ${problem}`,
      cure,
    })),
    ...findVolumeFaults(host, pod).map(({ volume, problem, cure }) => ({
      problem: `${pod.name}'s volume ${volume} ${problem}`,
      cure,
    })),
  ]
}

export async function isRunning(host: Host, pod: StaticPod): Promise<boolean> {
  return host.live && (await listContainers(host, pod)).some(({ state }) => state === 'running')
}

/**
 * The pods that were mended and those that depend on them, unless another fault keeps them down.
 * That one of the latter still runs proves nothing, since it gives up only after a while.
 */
export async function podsToVerify(host: Host, mended: string[]): Promise<string[]> {
  const hindered = [
    ...findLostManifests(host).map(({ name }) => name),
    ...findCredentialFaults(host).flatMap(({ users }) => users),
  ]
  const names: string[] = []
  for (const name of CONTROL_PLANE) {
    const pod = findStaticPod(host, name)
    const isServer = name === 'etcd' || name === 'kube-apiserver'
    const isHindered = hindered.includes(name) || pod?.stopped || (pod && (await faultsOfPod(host, pod)).length > 0)
    if (isHindered && isServer) break
    const hasLostServer = names.includes('etcd') || names.includes('kube-apiserver')
    if (pod && !isHindered && (mended.includes(name) || hasLostServer)) names.push(name)
  }
  return [...names, ...mended.filter((name) => !CONTROL_PLANE.includes(name) && findStaticPod(host, name))]
}
