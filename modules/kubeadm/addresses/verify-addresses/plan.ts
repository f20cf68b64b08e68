import { createHmac } from 'node:crypto'
import type { Host, Planner, Wait } from '#agent/api/plan.ts'
import { internalAddresses, isReady } from '#agent/formats/kube-objects.ts'
import type { ConfigMap, Lease, Node, Secret } from '#agent/formats/kube-objects.ts'
import { CLUSTER_INFO } from '#agent/kubeadm/addons.ts'
import { hasApiServer, isNode, isUnderWay, type NodeAddresses } from '../mapping.ts'
import type * as specs from './spec.ts'

type Until = Wait['until']

export const verifyAddresses: Planner<typeof specs.verifyAddresses> = async (args, host) => {
  const { mapping, timeout } = args
  const nodes = args.nodes.filter(isNode)
  const before = await readHeartbeats(host)
  const moving = isUnderWay(mapping)
  const movedPlanes = moving ? mapping.pairs.filter(({ controlPlane }) => controlPlane).map(({ node }) => node) : []
  const apiServers = nodes.filter((node) => hasApiServer(node) && movedPlanes.includes(node.name))
  const kubeletHint = 'See `journalctl -u kubelet` there. On a host with several addresses, kubelet needs --node-ip.'
  const waits: Omit<Wait, 'timeout'>[] = [
    { what: 'the nodes to be Ready at their addresses', hint: kubeletHint, until: readyAtAddresses(host, nodes) },
    { what: 'the kubernetes Service to lead to the new addresses', until: serviceLeadsTo(host, apiServers) },
    {
      what: 'cluster-info to be signed again',
      hint: 'kube-controller-manager signs it; see its log.',
      until: () => clusterInfoSigned(host),
    },
  ]
  if (moving) {
    // Ready lasts for a while after a kubelet has gone silent. A renewal that is seen to happen needs no clock.
    const until = async () => {
      const now = await readHeartbeats(host)
      const silent = nodes.find(({ name }) => now.get(name) === before.get(name) && !args.heard_from.includes(name))
      return !silent || `none from ${silent.name}`
    }
    waits.push({ what: 'a fresh heartbeat from every node', hint: kubeletHint, until })
  }
  return { waits: waits.map((wait) => ({ ...wait, timeout })) }
}

async function readHeartbeats(host: Host): Promise<Map<string, string | undefined>> {
  const leases = await host.api().list<Lease>('/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases')
  return new Map(leases.map((lease) => [lease.metadata.name, lease.spec?.renewTime]))
}

function readyAtAddresses(host: Host, nodes: NodeAddresses[]): Until {
  return async () => {
    const registered = new Map((await host.api().list<Node>('/api/v1/nodes')).map((node) => [node.metadata.name, node]))
    for (const { name, wanted, held = [] } of nodes) {
      const node = registered.get(name)
      if (!node) return `${name} is not registered`
      const internal = internalAddresses(node)
      const isRight = (address: string) =>
        wanted.includes(address) ||
        (held.includes(address) && !wanted.some((other) => other.includes(':') === address.includes(':')))
      if (internal.length === 0 || (!internal.some((address) => wanted.includes(address)) && !internal.every(isRight)))
        return `${name} is at ${internal.join(', ') || 'no address'}`
      if (!isReady(node)) return `${name} is not Ready`
    }
    return true
  }
}

function serviceLeadsTo(host: Host, planes: NodeAddresses[]): Until {
  return async () => {
    const endpoints = await host
      .api()
      .get<{ subsets?: { addresses?: { ip: string }[] }[] }>('/api/v1/namespaces/default/endpoints/kubernetes')
    const listed = endpoints?.subsets?.flatMap(({ addresses = [] }) => addresses.map(({ ip }) => ip)) ?? []
    const lacking = planes.find(
      ({ held = [], wanted }) => ![...held, ...wanted].some((address) => listed.includes(address)),
    )
    return !lacking || `it does not list ${lacking.name}`
  }
}

/** A joining node checks this signature with its token, and then goes to the server that cluster-info names. */
async function clusterInfoSigned(host: Host): Promise<true | string> {
  const { kubeconfig = '', ...signatures } = (await host.api().get<ConfigMap>(CLUSTER_INFO))?.data ?? {}
  for (const [key, signature] of Object.entries(signatures)) {
    const id = /^jws-kubeconfig-(\w+)$/.exec(key)?.[1]
    const token = id && (await host.api().get<Secret>(`/api/v1/namespaces/kube-system/secrets/bootstrap-token-${id}`))
    const secret = token && token.data?.['token-secret']
    if (!secret) continue
    const [header, , given] = signature.split('.')
    const signed = `${header}.${Buffer.from(kubeconfig).toString('base64url')}`
    if (createHmac('sha256', Buffer.from(secret, 'base64')).update(signed).digest('base64url') !== given)
      return `the signature for token ${id} is of the old text`
  }
  return true
}
