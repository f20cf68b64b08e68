// The facts that doctor judges. Each section is read on its own, so that one that fails costs no other.
import { isError, messageOf } from '../../protocol/errors.ts'
import type { NodeHealth, Section, Sections } from '../../protocol/health.ts'
import { findVips } from '../cluster/balancers.ts'
import { readCniState } from '../cluster/cni-state.ts'
import { nodeName } from '../cluster/kubelet.ts'
import { findEtcd } from '../cluster/local-etcd.ts'
import { podsWithStaleCredentials } from '../cluster/running-pods.ts'
import { returningSwap } from '../cluster/swap.ts'
import { mountedTokens, staleTokenSecrets } from '../cluster/tokens.ts'
import { rolesOf } from '../cluster/topology.ts'
import { fullName } from '../formats/kube-objects.ts'
import type { Host } from '../host/host.ts'
import type { Modules, Planner } from '../modules/module.ts'
import { addresses, held } from './addresses.ts'
import { cluster } from './cluster.ts'
import { etcd, storage } from './etcd.ts'
import { pki } from './pki.ts'
import { kubeletChanges, manifests, pods } from './processes.ts'
import { proxies } from './proxies.ts'
import { kernel, services, system } from './system.ts'
import { beginVisit, within, type Visit } from './visit.ts'
import { webhooks } from './webhooks.ts'

type Readers = {
  [Name in Section]?: (visit: Visit) => Sections[Name] | undefined | Promise<Sections[Name] | undefined>
}

const SECTION_SECONDS = 7

const ON_EVERY_HOST: Readers = { held, addresses, kernel, services }
const ON_ETCD_HOSTS: Readers = { ...ON_EVERY_HOST, pki, etcd }
const WITH_KUBELET: Readers = { manifests, kubeletChanges, system, swapAtBoot: ({ host }) => returningSwap(host) }

const ON_EVERY_NODE: Readers = {
  ...ON_ETCD_HOSTS,
  ...WITH_KUBELET,
  mountedTokens: ({ host }) => mountedTokens(host),
  cni: ({ host }) => readCniState(host),
  proxies,
}

const ON_CONTROL_PLANES: Readers = {
  ...ON_EVERY_NODE,
  pods,
  stalePods: ({ host }) => podsWithStaleCredentials(host),
  storage,
  api: ({ apiProbe }) => apiProbe(),
  cluster,
  webhooks,
  async staleSecrets({ host, api }) {
    await api()
    return (await staleTokenSecrets(host)).map(({ metadata }) => fullName(metadata))
  },
}

const BY_ROLE = {
  'control-plane': ON_CONTROL_PLANES,
  worker: ON_EVERY_NODE,
  etcd: ON_ETCD_HOSTS,
  balancer: ON_EVERY_HOST,
  none: {},
}

function mainRole(host: Host): NodeHealth['role'] {
  const roles = rolesOf(host)
  return roles.includes('worker') ? 'worker' : (roles[0] ?? (findVips(host).length > 0 ? 'balancer' : 'none'))
}

const nodeHealth: Planner<{ sections: Section[] }> = async ({ sections }, host) => {
  const role = mainRole(host)
  const health: NodeHealth = { name: nodeName(host), role, now: 0, missing: {} }
  const visit = beginVisit(host)
  // Its kubelet need not belong to any cluster.
  const ofEtcdPod = findEtcd(host)?.runs === 'static-pod' && { ...WITH_KUBELET, pods }
  const readers = Object.entries({ ...BY_ROLE[role], ...ofEtcdPod })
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
