import type { Host } from '#agent/api/host.ts'
import { internalAddresses, isReady, type Node } from '#agent/formats/kube-objects.ts'
import { groupBy } from '#lib/data.ts'
import { inParallel } from '#lib/parallel.ts'
import { BGP_PORT, type Dial, type Target } from '#protocol/network.ts'
import { defineCollector, EVERY_ROLE, NODES } from '../../collector.ts'
import { nodeAddress, podRouteIn, readInterfaces, readPodMtu, readRoutes, readTunnels } from './links.ts'
import {
  apiService,
  configuredTargets,
  countConnections,
  flagsOfComponent,
  readListeners,
  servedPorts,
} from './ports.ts'

type KubeletStatus = { daemonEndpoints?: { kubeletEndpoint?: { Port?: number } } }

const DIALS_AT_ONCE = 128
/** Linux asks a second time after one second. */
const DIAL_SECONDS = 1.3
const LAST_START_MS = 1000

/** The controller asks for this first, to tell the other hosts what to dial. So it waits for nothing. */
export const ports = defineCollector({ on: EVERY_ROLE }, async ({ host }) => {
  const interfaces = readInterfaces(host)
  const address = nodeAddress(host, interfaces)
  if (!address) return undefined
  const listeners = await readListeners(host)
  const serves = servedPorts(host, address)
    .filter((target) => interfaces.some((each) => each.address === target.address))
    .map((target) => ({
      ...target,
      listensAt: listeners.flatMap((each) => (each.port === target.port ? each.address : [])),
    }))
  return {
    address,
    interfaces,
    serves,
    service: apiService(flagsOfComponent(host, 'kube-apiserver')),
    podRange: flagsOfComponent(host, 'kube-controller-manager')?.['cluster-cidr']?.split(',')[0],
    dialsKubelets: dialsKubelets(host),
    /** Absent where nothing speaks BGP. */
    bgpSessions: listeners.some(({ port }) => port === BGP_PORT) ? countConnections(host, BGP_PORT) : undefined,
  }
})

/** What came of connecting to the controller's targets, and to those of the host's own settings. */
export const dials = defineCollector({ on: EVERY_ROLE }, async ({ host, targets }) => {
  const configured = (await configuredTargets(host)).map((target) => ({ ...target, isConfigured: true }))
  const distinct = groupBy<Target>([...configured, ...targets], ({ address, port }) => `${address} ${port}`)
  return dialAll(
    host,
    distinct.map(([first]) => first!),
  )
})

/** Each Ready node's kubelet, where the API server looks for it. The list comes from the API, so that none need be sent. */
export const kubeletDials = defineCollector({ on: ['control-plane'], fromApi: true }, async ({ host, nodes }) => {
  const targetOf = (node: Node): Target | [] => {
    const [address] = internalAddresses(node)
    const port = (node.status as KubeletStatus | undefined)?.daemonEndpoints?.kubeletEndpoint?.Port
    return address && port && isReady(node) ? { kind: 'kubelet', address, port } : []
  }
  return dialsKubelets(host) ? dialAll(host, (await nodes()).flatMap(targetOf)) : []
})

/** The devices that carry pods' packets. */
export const podLinks = defineCollector({ on: NODES }, async ({ host }) => {
  if (!host.live) return undefined
  const routes = readRoutes(host)
  return { tunnels: await readTunnels(host, routes), route: podRouteIn(routes), largestMtu: readPodMtu(host) }
})

/** With Konnectivity, the nodes call the API server and not the other way round. */
function dialsKubelets(host: Host): boolean {
  const flags = flagsOfComponent(host, 'kube-apiserver')
  return flags !== undefined && !flags['egress-selector-config-file']
}

/** Where so many are silent that the time runs out, the rest are left out. */
async function dialAll(host: Host, targets: Target[]): Promise<Dial[]> {
  const network = host.network()
  const lastStart = Date.now() + LAST_START_MS
  const outcomes = new Map<Target, Dial['outcome']>()
  await inParallel(targets, DIALS_AT_ONCE, async (target) => {
    if (Date.now() <= lastStart) outcomes.set(target, await network.dial(target.address, target.port, DIAL_SECONDS))
  })
  return targets.flatMap((target) => (outcomes.has(target) ? { ...target, outcome: outcomes.get(target)! } : []))
}
