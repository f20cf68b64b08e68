import type { ChangeOf } from '../../../../protocol/change.ts'
import { NodemendError } from '../../../../protocol/errors.ts'
import { describePods, podsLike, podsReplaced } from '../../../cluster/recreate.ts'
import { containersOf, runsOutdated, staticPodSettles } from '../../../cluster/running-pods.ts'
import { findStaticPod } from '../../../cluster/static-pods.ts'
import { controllerOf, fullName, labelQuery, podPath } from '../../../formats/kube-objects.ts'
import { statusOf } from '../../../host/kube-api.ts'
import type { Kind } from '../kind.ts'
import { removeContainer, stopContainer } from './containers.ts'
import { retry } from './retry.ts'

/** The API server would sit out any grace period on its open watches, and it has nothing to save. */
const GRACE_SECONDS: Record<string, number> = { 'kube-apiserver': 5 }
const USUAL_GRACE_SECONDS = 30

export const restartPod: Kind<ChangeOf<'restart-pod'>> = {
  live: true,
  summary: ({ component }) => `restart ${component}`,
  undo: { replay: (change) => change },
  async apply({ component, hasten }, machine) {
    const pod = findStaticPod(machine, component)
    if (!pod || (hasten && !(await runsOutdated(machine, pod)))) return
    if ((await machine.query(['systemctl', 'is-active', '--quiet', 'kubelet'])).rc !== 0) {
      throw new NodemendError('refused', `kubelet is not running, so nothing would start ${component} again`, {
        hint: 'See why with `journalctl -u kubelet`, and start it.',
      })
    }
    // kubelet backs off only from a container whose end it can still see, so they are removed too.
    for (const { id } of (await containersOf(machine, pod)).reverse()) {
      await stopContainer(machine, id, GRACE_SECONDS[component] ?? USUAL_GRACE_SECONDS)
      await removeContainer(machine, id)
    }
  },
  settle: ({ component }, host) => (findStaticPod(host, component) ? [staticPodSettles(host, component)] : []),
}

const LAST_GRACE_SECONDS = 10

export const removePods: Kind<ChangeOf<'remove-pods'>> = {
  live: true,
  summary: () => "stop and remove the node's pods",
  undo: 'irreversible',
  async apply(_change, machine) {
    const runtime = machine.containers()
    const containers = await runtime.containers()
    await Promise.all(
      containers.map(({ id, name }) => stopContainer(machine, id, GRACE_SECONDS[name] ?? LAST_GRACE_SECONDS)),
    )
    // A broken CNI cannot release a pod's network, and may be the very reason for this. The pod has ended all the same.
    await Promise.allSettled((await runtime.sandboxes()).map(({ id }) => runtime.removeSandbox(id)))
  },
}

type RecreatePod = ChangeOf<'recreate-pod'>

export const recreatePod: Kind<RecreatePod> = {
  live: true,
  summary: (change) => `recreate ${describePods(change)}`,
  // By then the pod has another name.
  undo: { replay: (change) => (labelQuery(change.labels) ? { ...change, name: undefined } : change) },
  async apply(change, machine) {
    const pods = (await podsLike(machine, change, change.node)).filter(
      ({ metadata }) => !change.name || metadata.name === change.name,
    )
    const orphan = pods.find((pod) => !controllerOf(pod))
    if (orphan) {
      throw new NodemendError('refused', `No controller would make the pod ${fullName(orphan.metadata)} again`, {
        hint: 'Recreate it yourself.',
      })
    }
    for (const { metadata } of pods) {
      const throttled = (error: unknown) => statusOf(error) === 429
      await retry(machine, throttled, () => machine.api().delete(podPath(metadata), metadata.uid))
    }
  },
  settle: (change, host) => [podsReplaced(host, change)],
}
