import { describeDamage } from '#agent/formats/manifest-damage.ts'
import { findLostManifests, obstacleToRebuild } from '#agent/kubeadm/lost-manifests.ts'
import { findFileFaults, findVolumeFaults } from '#agent/kubeadm/pod-paths.ts'
import { findRejections } from '#agent/kubeadm/rejected-flags.ts'
import { readStaticPods } from '#agent/kubeadm/static-pods.ts'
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

/** What keeps each static pod that has a manifest from starting. A runtime that is down is another check's to report. */
export const podFaults = defineCollector({ on: WITH_KUBELET }, ({ host }) => {
  const journal = once(() => kubeletsJournal(host))
  const lost = findLostManifests(host).map(({ path }) => path)
  const pods = readStaticPods(host).filter(({ path, stopped }) => !stopped && !lost.includes(path))
  return Promise.all(
    pods.map(async (pod) => {
      const isOwn = CONTROL_PLANE.includes(pod.name)
      const [files, rejections, holdup] = await Promise.all([
        isOwn ? findFileFaults(host, pod) : [],
        isOwn ? findRejections(host, pod) : [],
        findHoldup(host, pod, journal).catch((): Holdup => ({})),
      ])
      const volumes = findVolumeFaults(host, pod).map((fault) => (isOwn ? fault : { ...fault, cure: undefined }))
      return { name: pod.name, path: pod.path, files, volumes, rejections, holdup }
    }),
  )
})
