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
import { holdings } from './left-behind.ts'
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
const FROM_THE_API = ['cluster', 'webhooks', 'staleSecrets']

const ON_EVERY_HOST: Readers = { held, addresses, kernel, services, holdings }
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
  none: { holdings },
}

function mainRole(host: Host, roles: NodeHealth['roles']): NodeHealth['role'] {
  return roles.includes('worker') ? 'worker' : (roles[0] ?? (findVips(host).length > 0 ? 'balancer' : 'none'))
}

/** What is down or refuses cannot be read, and other checks report it. Any other error is a failure of the reading. */
async function isOutOfReach(section: string, error: unknown, { apiProbe }: Visit): Promise<boolean> {
  if (isError(error, 'not-live', 'api-error')) return true
  return (
    FROM_THE_API.includes(section) && isError(error, 'api-unreachable', 'timeout') && (await apiProbe()).health !== true
  )
}

const nodeHealth: Planner<{ sections: Section[] }> = async ({ sections }, host) => {
  const roles = rolesOf(host)
  const role = mainRole(host, roles)
  const failed: Section[] = []
  const health: NodeHealth = { name: nodeName(host), role, roles, failed, now: 0, missing: {} }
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
      if (!(await isOutOfReach(name, error, visit))) failed.push(name as Section)
    }
  }
  await Promise.all(readers.map(read))
  return { result: { ...health, now: Date.now() } }
}

export const modules: Modules = { node_health: nodeHealth }
