import { isDeepStrictEqual } from 'node:util'
import type { Change, Planner } from '#agent/api/plan.ts'
import type { Workload } from '#agent/formats/kube-objects.ts'
import { KUBE_PROXY } from '#agent/kubeadm/addons.ts'
import { podsOf } from '#agent/kubeadm/cni.ts'
import { recreate } from '#agent/kubeadm/recreate.ts'
import { rolledOut } from '#agent/kubeadm/rollout.ts'
import { editLists, envListsOf, explain, proxyVariablesOf, resultOf } from '../env-lists.ts'
import { policyOf } from '../policy.ts'
import type * as specs from './spec.ts'

export const proxyInKubeProxy: Planner<typeof specs.proxyInKubeProxy> = async (args, host) => {
  const policy = policyOf(args)
  const daemonSet = await host.api().get<Workload>(KUBE_PROXY)
  if (!daemonSet) return { result: { msg: 'This cluster runs without kube-proxy.' } }
  const template = daemonSet.spec.template.spec
  const lists = editLists(envListsOf(template, ['spec', 'template', 'spec']), policy, 'The DaemonSet kube-proxy')
  const { why, warnings } = explain(lists)
  const edits = lists.map((list) => ({ at: list.path, from: list.before, to: resultOf(list) }))
  const changes: Change[] = edits.length > 0 ? [{ kind: 'api-patch', path: KUBE_PROXY, edits, why }] : []

  const outdated = (await podsOf(host, daemonSet)).filter(
    (pod) => edits.length > 0 || !isDeepStrictEqual(proxyVariablesOf(pod.spec), proxyVariablesOf(template)),
  )
  if (daemonSet.spec.updateStrategy?.type === 'OnDelete') changes.push(...outdated.flatMap(recreate))
  return { changes, warnings, waits: outdated.length > 0 ? [rolledOut(host, KUBE_PROXY)] : [] }
}
