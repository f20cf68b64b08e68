// The facts that doctor judges. Each section is read on its own, so that one that fails costs no other.
import { isError, messageOf } from '../../protocol/errors.ts'
import type { NodeHealth, Section, Sections } from '../../protocol/health.ts'
import { readCniState } from '../cluster/cni-state.ts'
import { nodeName, readKubelet } from '../cluster/kubelet.ts'
import { isControlPlane } from '../cluster/static-pods.ts'
import { returningSwap } from '../cluster/swap.ts'
import { mountedTokens, staleTokenSecrets } from '../cluster/tokens.ts'
import { fullName } from '../formats/kube-objects.ts'
import type { Modules, Planner } from '../modules/module.ts'
import { addresses, held } from './addresses.ts'
import { cluster } from './cluster.ts'
import { etcd } from './etcd.ts'
import { pki } from './pki.ts'
import { kubeletChanges, manifests, pods } from './processes.ts'
import { proxies } from './proxies.ts'
import { kernel, system } from './system.ts'
import { beginVisit, within, type Visit } from './visit.ts'
import { webhooks } from './webhooks.ts'

type Readers = {
  [Name in Section]?: (visit: Visit) => Sections[Name] | undefined | Promise<Sections[Name] | undefined>
}

const SECTION_SECONDS = 7

const ON_EVERY_NODE: Readers = {
  held,
  addresses,
  pki,
  mountedTokens: ({ host }) => mountedTokens(host),
  cni: ({ host }) => readCniState(host),
  kernel,
  manifests,
  kubeletChanges,
  system,
  swapAtBoot: ({ host }) => returningSwap(host),
  proxies,
}

const ON_CONTROL_PLANES: Readers = {
  pods,
  etcd,
  api: ({ apiProbe }) => apiProbe(),
  cluster,
  webhooks,
  async staleSecrets({ host, api }) {
    await api()
    return (await staleTokenSecrets(host)).map(({ metadata }) => fullName(metadata))
  },
}

const nodeHealth: Planner<{ sections: Section[] }> = async ({ sections }, host) => {
  const isPlane = isControlPlane(host)
  const role = isPlane ? 'control-plane' : host.files.stat(readKubelet(host).kubeconfig) ? 'worker' : 'none'
  const health: NodeHealth = { name: nodeName(host), role, now: 0, missing: {} }
  const visit = beginVisit(host)
  const readers = Object.entries(role === 'none' ? {} : { ...ON_EVERY_NODE, ...(isPlane && ON_CONTROL_PLANES) })
  const read = async ([name, reader]: (typeof readers)[number]) => {
    try {
      if (sections.includes(name as Section))
        Object.assign(health, { [name]: await within<unknown>(SECTION_SECONDS, reader(visit)) })
    } catch (error) {
      const why = isError(error, 'not-live') ? 'it needs a running host, and nodemend_root is set' : messageOf(error)
      health.missing[name as Section] = why
    }
  }
  await Promise.all(readers.map(read))
  return { result: { ...health, now: Date.now() } }
}

export const modules: Modules = { node_health: nodeHealth }
