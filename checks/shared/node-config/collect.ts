import type { Host } from '#agent/api/host.ts'
import { forwardsToNode } from '#agent/kubeadm/node-config/coredns.ts'
import type { Examined } from '#agent/kubeadm/node-config/examine.ts'
import { examineKubelet } from '#agent/kubeadm/node-config/kubelet.ts'
import { examineRuntime } from '#agent/kubeadm/node-config/runtime.ts'
import { groupBy } from '#lib/data.ts'
import { isError } from '#lib/errors.ts'
import type { ConfigReport } from '#protocol/config-faults.ts'
import { defineCollector, NODES, WITH_KUBELET } from '../../collector.ts'

const SECONDS = 3

export const kubeletFaults = defineCollector({ on: WITH_KUBELET }, ({ host }) => report(host, examineKubelet))

export const runtimeFaults = defineCollector({ on: WITH_KUBELET }, ({ host }) => report(host, examineRuntime))

export const runsCoreDns = defineCollector({ on: NODES }, ({ host }) =>
  host.files.list('/var/log/pods').some((name) => name.startsWith('kube-system_coredns-')),
)

export const coreDnsForwards = defineCollector({ on: ['control-plane'], fromApi: true }, async ({ api }) =>
  forwardsToNode(await api()),
)

type Examine = (host: Host) => Promise<Omit<ConfigReport, 'faults'> & { faults: Examined[] }>

/** Nothing is known of a host that is too busy to run the programs in time. The cures stay there, as they hold whole files. */
async function report(host: Host, examine: Examine): Promise<ConfigReport | undefined> {
  const query: Host['query'] = (argv, options) => host.query(argv, { ...options, timeout: SECONDS })
  const found = await examine({ ...host, query }).catch((error: unknown) => {
    if (!isError(error, 'timeout')) throw error
  })
  if (!found) return undefined
  const { service, runsOnOldSettings, faults } = found
  const firsts = groupBy(faults, ({ kind, subject }) => `${kind} ${subject}`).map((same) => same[0]!)
  return {
    service,
    runsOnOldSettings,
    faults: firsts.map(({ cured, ...fault }) => ({ ...fault, isCurable: cured !== undefined })),
  }
}
