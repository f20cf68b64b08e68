import { describeDamage } from '#agent/formats/manifest-damage.ts'
import { findLostManifests, obstacleToRebuild } from '#agent/kubeadm/lost-manifests.ts'
import { findFileFaults, findVolumeFaults, runsSince } from '#agent/kubeadm/pod-paths.ts'
import { findRejections } from '#agent/kubeadm/rejected-flags.ts'
import { readStaticPods, type StaticPod } from '#agent/kubeadm/static-pods.ts'
import { findHoldup, kubeletsJournal, type Holdup } from '#agent/kubeadm/unstarted-pods.ts'
import { once } from '#lib/data.ts'
import { CONTROL_PLANE } from '#protocol/control-plane.ts'
import { defineCollector, EVERY_ROLE, WITH_KUBELET } from '../../collector.ts'

/** A host whose only pod has lost its manifest has no role any more. */
export const lostManifests = defineCollector({ on: [...EVERY_ROLE, 'none'] }, ({ host }) =>
  findLostManifests(host).map((lost) => ({
    ...lost,
    damage: lost.damage && describeDamage(lost.path, lost.damage),
    obstacle: obstacleToRebuild(host, lost),
  })),
)

/** What keeps each static pod that has a valid manifest from starting. */
export const podFaults = defineCollector({ on: WITH_KUBELET }, async ({ host }) => {
  const [journal, lost] = [once(() => kubeletsJournal(host)), once(() => findLostManifests(host))]
  const read = async (pod: StaticPod) => {
    const isOwn = CONTROL_PLANE.includes(pod.name)
    const isDown = host.live && (await runsSince(host, pod)) === undefined
    const [files, rejections, holdup] = await Promise.all([
      isOwn ? findFileFaults(host, pod) : [],
      isOwn && isDown ? findRejections(host, pod) : [],
      isDown ? findHoldup(host, pod, journal) : ({} as Holdup),
    ])
    const volumes = findVolumeFaults(host, pod).map((fault) => (isOwn ? fault : { ...fault, cure: undefined }))
    const hasFault = [...files, ...rejections, ...volumes, ...Object.values(holdup)].some(Boolean)
    if (!hasFault || lost().some(({ path }) => path === pod.path)) return []
    return [{ name: pod.name, path: pod.path, files, volumes, rejections, holdup }]
  }
  const pods = readStaticPods(host).filter(({ stopped }) => !stopped)
  return (await Promise.all(pods.map(read))).flat()
})
