import { CONTROL_PLANE } from '../../protocol/control-plane.ts'
import type { Destination, ProxyUse } from '../../protocol/health.ts'
import { KUBE_PROXY, KUBE_PROXY_CONFIG } from '../cluster/addons.ts'
import { findStaticPod, flagsOf, hostPathOf, type StaticPod } from '../cluster/static-pods.ts'
import { endpointOf } from '../formats/address-fields.ts'
import { joinHostPort, splitHostPort } from '../formats/address.ts'
import type { ConfigMap, PodSpec, Workload } from '../formats/kube-objects.ts'
import { bypassesProxy, isNoProxyName, isProxyName, missingFromNoProxy, proxySetting } from '../formats/no-proxy.ts'
import { serverIn } from './addresses.ts'
import { internalAddresses } from './cluster.ts'
import type { Visit } from './visit.ts'

/** `host:port`, or a range. */
type Target = [what: Destination, where: string | undefined]

export async function proxies(visit: Visit): Promise<ProxyUse[]> {
  const { host } = visit
  const staticPods = CONTROL_PLANE.flatMap((name) => findStaticPod(host, name) ?? [])
  const uses = await Promise.all([
    ...staticPods.map((pod) => useIn(visit, pod.name, pod.path, pod.pod.spec, () => targetsOf(visit, pod))),
    // With the API down there are still the manifests, and the check is listed as incomplete.
    ofKubeProxy(visit).catch(() => []),
  ])
  return uses.flat()
}

/** Whether the pod's HTTPS requests to `host:port`, or to a range, go through a proxy. */
export function isProxied(spec: PodSpec, where: string): boolean {
  const variables = variablesOf(spec)
  const noProxy = proxySetting(variables, 'no_proxy')
  const { host, port } = splitHostPort(where)
  if (!proxySetting(variables, 'https_proxy')) return false
  return port ? !bypassesProxy(noProxy, host, port) : missingFromNoProxy(noProxy, [where]).length > 0
}

async function ofKubeProxy(visit: Visit): Promise<ProxyUse[]> {
  if (!findStaticPod(visit.host, 'kube-apiserver')) return []
  const api = await visit.api()
  const spec = (await api.get<Workload>(KUBE_PROXY))?.spec.template.spec
  const targets = async (): Promise<Target[]> => [
    ['api', serverIn((await api.get<ConfigMap>(KUBE_PROXY_CONFIG))?.data?.['kubeconfig.conf'])],
  ]
  return spec ? useIn(visit, 'kube-proxy', 'DaemonSet kube-system/kube-proxy', spec, targets) : []
}

async function targetsOf({ host, nodes }: Visit, pod: StaticPod): Promise<Target[]> {
  const flags = flagsOf(pod)
  if (pod.name === 'etcd') return []
  if (pod.name !== 'kube-apiserver')
    return [['api', flags.kubeconfig && serverIn(host.files.readText(hostPathOf(pod, flags.kubeconfig)))]]
  const listed = (flag: string) => flags[flag]?.split(',') ?? []
  const kubelets = await nodes().then(
    (all) => all.flatMap((node) => internalAddresses(node).slice(0, 1)),
    () => listed('advertise-address'),
  )
  return [
    ...kubelets.map((address): Target => ['kubelets', joinHostPort(address, 10250)]),
    ['webhooks', '*.svc:443'],
    ...listed('service-cluster-ip-range').map((range): Target => ['services', range]),
    ...listed('etcd-servers').map((url): Target => ['etcd', endpointOf(url)]),
  ]
}

async function useIn(
  visit: Visit,
  component: string,
  place: string,
  spec: PodSpec,
  targets: () => Promise<Target[]>,
): Promise<ProxyUse[]> {
  const variables = variablesOf(spec)
  const names = Object.keys(variables).filter((name) => isProxyName(name) && !isNoProxyName(name))
  if (names.length === 0) return []
  const setting =
    proxySetting(variables, 'https_proxy') || proxySetting(variables, 'http_proxy') || variables[names[0]!]!
  // Cut by hand, since a password need not be fit for a URL.
  const { host, port } = splitHostPort(setting.replace(/^.*@|^\w+:\/\//s, '').replace(/\/.*/s, ''))
  const usual = setting.startsWith('https') ? 443 : setting.startsWith('socks') ? 1080 : 80
  const [answers, all] = await Promise.all([visit.answers(host, Number(port) || usual), targets()])
  return [
    {
      component,
      place,
      variables: names,
      proxy: joinHostPort(host, Number(port) || usual),
      hasPassword: names.some((name) => variables[name]!.includes('@')),
      answers,
      proxied: all.flatMap(([what, where]) => (where && isProxied(spec, where) ? { what, where } : [])),
    },
  ]
}

function variablesOf({ containers }: PodSpec): Record<string, string> {
  return Object.fromEntries(
    (containers[0]?.env ?? []).flatMap(({ name, value }) => (value ? [[name, String(value)]] : [])),
  )
}
