import type { Host, Planner } from '#agent/api/plan.ts'
import { isReady, podPath, type ConfigMap, type Pod } from '#agent/formats/kube-objects.ts'
import { decisiveLines } from '#agent/formats/log-lines.ts'
import { KUBE_PROXY_CONFIG } from '#agent/kubeadm/addons.ts'
import { recreate } from '#agent/kubeadm/recreate.ts'
import { refuse } from '#lib/errors.ts'
import { describeSettings, withConfig } from '../config-text.ts'
import { withGates } from '../gates.ts'
import { editKubeProxy, kubeProxyPods } from '../kube-proxy.ts'
import type * as specs from './spec.ts'

const KEY = 'config.conf'
/** It has no readiness probe, so it counts as ready until it ends. */
const STAYS_UP_MS = 4000

export const kubeProxySettings: Planner<typeof specs.kubeProxySettings> = async (args, host) => {
  const settings = withGates(args.config, args.feature_gates)
  const stored = await host.api().get<ConfigMap>(KUBE_PROXY_CONFIG)
  const text = stored?.data?.[KEY] ?? refuse("This cluster has no kube-proxy of kubeadm's", 'Leave its settings out.')
  const to = withConfig(text, settings)
  const { changes, stale } = await editKubeProxy(host, stored!, KEY, to, describeSettings(text, settings))
  return { changes, result: { stale: stale.filter((node) => args.nodes?.includes(node) ?? true) } }
}

export const restartKubeProxy: Planner<typeof specs.restartKubeProxy> = async ({ node, fields, timeout }, host) => {
  const podsHere = async () => (await kubeProxyPods(host)).filter(({ spec }) => spec.nodeName === node)
  const old = await podsHere()
  let readySince: number | undefined
  async function until() {
    const pod = (await podsHere()).find(({ metadata }) => !old.some((each) => each.metadata.uid === metadata.uid))
    const [status] = pod?.status?.containerStatuses ?? []
    if (pod && status?.lastState?.terminated)
      refuse(
        `kube-proxy on ${node} has ended: ${decisiveLines(await logOf(host, pod)).join('\n')}`,
        'Correct that setting.',
      )
    readySince = pod && isReady(pod) ? (readySince ?? Date.now()) : undefined
    if (!readySince || Date.now() - readySince < STAYS_UP_MS)
      return readySince ? 'it has only just started' : 'it is not ready'
    const unknown = (await logOf(host, pod!)).join('\n').match(/(?<=unknown field \\*")[\w.]+/g)
    const typo = unknown?.find((name) => fields.includes(name.split('.')[0]!))
    return typo ? refuse(`kube-proxy has no setting ${typo}`, 'Check its spelling.') : true
  }
  return { changes: old.flatMap(recreate), waits: [{ what: `a new kube-proxy on ${node}`, timeout, until }] }
}

async function logOf(host: Host, { metadata }: Pod): Promise<string[]> {
  return (await host.api().text(`${podPath(metadata)}/log?container=kube-proxy&limitBytes=200000`)).split('\n')
}
