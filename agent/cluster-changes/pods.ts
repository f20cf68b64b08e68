import { refuse } from '#lib/errors.ts'
import type { ChangeOf } from '#protocol/change.ts'
import type { Container } from '../api/containers.ts'
import type { ChangeHandler } from '../changes/handler.ts'
import { answered } from '../clients/kube-api.ts'
import { controllerOf, fullName, labelQuery, podPath } from '../formats/kube-objects.ts'
import { describePods, podsLike, podsReplaced } from '../kubeadm/recreate.ts'
import { listContainers, runsOutdated, staticPodSettles } from '../kubeadm/running-pods.ts'
import { findStaticPod } from '../kubeadm/static-pods.ts'
import type { WritableHost } from '../os/writable-host.ts'
import { removeContainer, stopContainer } from './containers.ts'
import { retry } from './retry.ts'

/** The API server would sit out any grace period on its open watches, and it has nothing to save. */
const GRACE_SECONDS: Record<string, number> = { 'kube-apiserver': 5 }
const USUAL_GRACE_SECONDS = 30

export const restartPod: ChangeHandler<ChangeOf<'restart-pod'>> = {
  live: true,
  summary: ({ component }) => `restart ${component}`,
  undo: { replay: (change) => ({ ...change, abrupt: undefined }) },
  async apply({ component, hasten, abrupt }, host) {
    const pod = findStaticPod(host, component)
    // One that is held stopped reads its files when it is started.
    if (!pod || pod.stopped || (hasten && !(await runsOutdated(host, pod)))) return
    if ((await host.query(['systemctl', 'is-active', '--quiet', 'kubelet'])).rc !== 0)
      refuse(
        `kubelet is not running, so nothing would start ${component} again`,
        'See why with `journalctl -u kubelet`, and start it.',
      )
    await endContainers(host, component, await listContainers(host, pod), abrupt)
  },
  settle: ({ component }, host) =>
    findStaticPod(host, component)?.stopped === false ? [staticPodSettles(host, component)] : [],
}

/** kubelet backs off only from a container whose end it can still see, so they are removed too. */
export async function endContainers(host: WritableHost, component: string, newestFirst: Container[], abrupt = false) {
  for (const { id } of newestFirst.toReversed()) {
    await stopContainer(host, id, abrupt ? 0 : (GRACE_SECONDS[component] ?? USUAL_GRACE_SECONDS))
    await removeContainer(host, id)
  }
}

const LAST_GRACE_SECONDS = 10

export const removePods: ChangeHandler<ChangeOf<'remove-pods'>> = {
  live: true,
  summary: () => "stop and remove the node's pods",
  undo: 'irreversible',
  async apply(_change, host) {
    const runtime = host.containers()
    const containers = await runtime.containers()
    await Promise.all(
      containers.map(({ id, name }) => stopContainer(host, id, GRACE_SECONDS[name] ?? LAST_GRACE_SECONDS)),
    )
    // A broken CNI cannot release a pod's network, and may be the very reason for this. The pod has ended all the same.
    await Promise.allSettled((await runtime.sandboxes()).map(({ id }) => runtime.removeSandbox(id)))
  },
}

type RecreatePod = ChangeOf<'recreate-pod'>

export const recreatePod: ChangeHandler<RecreatePod> = {
  live: true,
  summary: (change) => `recreate ${describePods(change)}`,
  // By then the pod has another name.
  undo: { replay: (change) => (labelQuery(change.labels) ? { ...change, name: undefined } : change) },
  async apply(change, host) {
    const pods = (await podsLike(host, change, change.node)).filter(
      ({ metadata }) => !change.name || metadata.name === change.name,
    )
    const orphan = pods.find((pod) => !controllerOf(pod))
    if (orphan) refuse(`No controller would make the pod ${fullName(orphan.metadata)} again`, 'Recreate it yourself.')
    for (const { metadata } of pods)
      await retry(host, answered(429), () => host.api().delete(podPath(metadata), metadata.uid))
  },
  settle: (change, host) => [podsReplaced(host, change)],
}
