import type { Planner } from '#agent/api/plan.ts'
import { fullName, type ContainerStatus, type Pod, type Workload } from '#agent/formats/kube-objects.ts'
import { KUBE_PROXY } from '#agent/kubeadm/addons.ts'
import { findCniDaemonSets, podsOf } from '#agent/kubeadm/cni.ts'
import { podsReplaced, recreate } from '#agent/kubeadm/recreate.ts'
import { rolledOut } from '#agent/kubeadm/rollout.ts'
import { emptyPlan } from '../../plans.ts'
import { proxyVariablesOf } from '../env-lists.ts'
import type * as specs from './spec.ts'

/** A CNI that cannot reach the API gives up well within this. */
const SHORT_RUN_MS = 120_000

export const restartCrashingCni: Planner<typeof specs.restartCrashingCni> = async ({ any_age }, host) => {
  const kubeProxy = await host.api().get<Workload>(KUBE_PROXY)
  const kubeProxies = kubeProxy ? await podsOf(host, kubeProxy) : []
  const kubeProxiesBeside = (pod: Pod) => kubeProxies.filter((other) => other.spec.nodeName === pod.spec.nodeName)
  // A pod that crashes beside a kube-proxy older than itself has had its fresh start, and crashes for another reason.
  const predatesKubeProxy = (pod: Pod) => kubeProxiesBeside(pod).some((other) => createdAt(pod) < createdAt(other))

  const plan = emptyPlan()
  for (const { daemonSet, path } of await findCniDaemonSets(host)) {
    const crashing = (await podsOf(host, daemonSet)).filter((pod) => isCrashing(pod, kubeProxiesBeside(pod)))
    const due = crashing.filter((pod) => any_age || predatesKubeProxy(pod))
    const changes = due.flatMap(recreate)
    plan.changes.push(...changes.map((change) => ({ ...change, why: 'it is crash-looping' })))
    if (due.length > 0) plan.waits.push(...changes.map((change) => podsReplaced(host, change)), rolledOut(host, path))
    for (const { metadata } of crashing.filter((pod) => !due.includes(pod))) {
      plan.warnings.push(
        `${fullName(metadata)} is crash-looping, but not for an earlier fault of kube-proxy. See its logs.`,
      )
    }
    if (proxyVariablesOf(daemonSet.spec.template.spec).length > 0) {
      plan.warnings.push(
        `The DaemonSet ${fullName(daemonSet.metadata)} has proxy variables of its own. Change them where it is installed from.`,
      )
    }
  }
  return plan
}

function isCrashing({ status }: Pod, kubeProxies: Pod[]): boolean {
  const containers = [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])]
  return containers.some(
    (container) => Boolean(container.restartCount) && (!container.ready || isBetweenCrashes(container, kubeProxies)),
  )
}

/** Without a readiness probe a container counts as ready, also while it waits for a dial that is bound to time out. */
function isBetweenCrashes(container: ContainerStatus, kubeProxies: Pod[]): boolean {
  const { exitCode, startedAt = '', finishedAt = '' } = container.lastState?.terminated ?? {}
  const crashedSoon = exitCode !== 0 && Date.parse(finishedAt) - Date.parse(startedAt) < SHORT_RUN_MS
  const began = runningSince(container)
  const beganWithoutKubeProxy = kubeProxies.some(({ status }) => began <= runningSince(status?.containerStatuses?.[0]))
  return crashedSoon && beganWithoutKubeProxy && Date.now() - began < SHORT_RUN_MS
}

function runningSince(container?: ContainerStatus): number {
  return Date.parse(container?.state?.running?.startedAt ?? '')
}

function createdAt({ metadata }: Pod): number {
  return Date.parse(metadata.creationTimestamp ?? '')
}
