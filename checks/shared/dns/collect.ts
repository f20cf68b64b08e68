import type { Host } from '#agent/api/host.ts'
import { parseAddress } from '#agent/formats/address.ts'
import { isReady, labelQuery, type KubeObject, type Pod, type Workload } from '#agent/formats/kube-objects.ts'
import { readKubelet } from '#agent/kubeadm/kubelet.ts'
import { listed } from '#agent/kubeadm/local-etcd.ts'
import { defineCollector, DIAL_SECONDS, NODES } from '../../collector.ts'

interface Service extends KubeObject {
  spec: { clusterIP?: string; clusterIPs?: string[]; selector?: Record<string, string> }
}

const IN_SYSTEM = 'namespaces/kube-system'
/** kubeadm's name, and kubespray's. */
const DNS_SERVICES = ['kube-dns', 'coredns']
/** A resolver uses no more. */
const MOST_SERVERS = 3
const [BOOT_SECONDS, JOIN_MS, PROXY_START_MS] = [90, 30_000, 10_000]

/** What the servers that kubelet gives to pods say to the name of the API's Service. */
export const dnsQueries = defineCollector({ on: NODES }, async ({ host }) => {
  const network = host.network()
  const { flags, config, configFiles } = readKubelet(host)
  const given = flags['cluster-dns'] ?? String((config as { clusterDNS?: unknown }).clusterDNS ?? '')
  const domain = String(flags['cluster-domain'] ?? config.clusterDomain ?? '').replace(/\.$/, '')
  const name = `kubernetes.default.svc.${domain || 'cluster.local'}`
  const addresses = listed(given).flatMap((each) => parseAddress(each)?.text ?? [])
  const ask = async (address: string) => ({ address, answer: await network.askDns(address, name, DIAL_SECONDS) })
  const servers = await Promise.all(addresses.slice(0, MOST_SERVERS).map(ask))
  return { place: flags['cluster-dns'] ? "kubelet's --cluster-dns" : configFiles[0]!, domain, name, servers }
})

/** It has only just booted or joined, or its kube-proxy has just started, so Services may not work yet. */
export const isStarting = defineCollector({ on: NODES }, ({ host }) => {
  if (!host.live) return undefined
  const isNewer = (milliseconds: number, path: string) =>
    Date.now() - (host.files.stat(path)?.modified ?? 0) < milliseconds
  const proxies = host.files.list('/var/log/pods').filter((name) => name.startsWith('kube-system_kube-proxy-'))
  return (
    secondsSinceBoot(host) < BOOT_SECONDS ||
    isNewer(JOIN_MS, readKubelet(host).kubeconfig) ||
    proxies.some((name) => isNewer(PROXY_START_MS, `/var/log/pods/${name}/kube-proxy`))
  )
})

/** What should serve Services and DNS, as the API has it. */
export const serviceAddons = defineCollector({ on: ['control-plane'], fromApi: true }, async (context) => {
  const api = await context.api()
  const [kubeProxy, policies, ...services] = await Promise.all([
    api.get<Workload>(`/apis/apps/v1/${IN_SYSTEM}/daemonsets/kube-proxy`),
    api.list<KubeObject>(`/apis/networking.k8s.io/v1/${IN_SYSTEM}/networkpolicies`),
    ...DNS_SERVICES.map((name) => api.get<Service>(`/api/v1/${IN_SYSTEM}/services/${name}`)),
  ])
  const described = async ({ metadata, spec: { clusterIP, clusterIPs, selector } }: Service) => {
    const pods = selector && (await api.list<Pod>(`/api/v1/${IN_SYSTEM}/pods`, { labelSelector: labelQuery(selector) }))
    return {
      name: metadata.name,
      addresses: clusterIPs ?? [clusterIP],
      selector: labelQuery(selector ?? {}),
      pods: pods?.map(podOf),
    }
  }
  return {
    hasKubeProxy: kubeProxy !== undefined,
    /** They may let pods reach DNS, and not hosts. */
    hasPolicies: policies.length > 0,
    dnsServices: await Promise.all(services.flatMap((service) => (service ? described(service) : []))),
  }
})

function podOf(pod: Pod) {
  const conditions = pod.status?.conditions as { type: string; lastTransitionTime?: string }[] | undefined
  const since = conditions?.find(({ type }) => type === 'Ready')?.lastTransitionTime ?? pod.metadata.creationTimestamp
  const ready = isReady(pod) && !pod.metadata.deletionTimestamp
  const address = (pod.status as { podIP?: string } | undefined)?.podIP
  return { name: pod.metadata.name, address, node: pod.spec.nodeName, ready, since: Date.parse(since ?? '') || 0 }
}

/** By the start of its first process, which holds for a host in a container too. */
function secondsSinceBoot({ files }: Host): number {
  const ticks = files
    .readText('/proc/1/stat')
    ?.replace(/^.*\) /, '')
    .split(' ')[19]
  return parseFloat(files.readText('/proc/uptime') ?? '') - Number(ticks) / 100
}
