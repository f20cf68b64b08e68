import { endpointOf } from '#agent/formats/address-fields.ts'
import { joinHostPort, splitHostPort } from '#agent/formats/address.ts'
import { internalAddresses, type ConfigMap, type PodSpec, type Workload } from '#agent/formats/kube-objects.ts'
import { isNoProxyName, isProxyName, proxySetting } from '#agent/formats/no-proxy.ts'
import { KUBE_PROXY, KUBE_PROXY_CONFIG } from '#agent/kubeadm/addons.ts'
import { controlPlanePods, findStaticPod, flagsOf, hostPathOf, type StaticPod } from '#agent/kubeadm/static-pods.ts'
import { defineCollector, NODES, type FactContext } from '../collector.ts'
import { serverIn } from '../shared/addresses/collect.ts'
import { isProxied, variablesOf } from '../shared/proxy.ts'

/** `host:port`, or a range. */
type Target = [what: 'kubelets' | 'webhooks' | 'services' | 'etcd' | 'api', where: string | undefined]

export const proxies = defineCollector({ on: NODES }, async (context) => {
  const { host } = context
  const staticPods = controlPlanePods(host)
  const uses = await Promise.all([
    ...staticPods.map((pod) => useIn(context, pod.name, pod.path, pod.pod.spec, () => targetsOf(context, pod))),
    // With the API down there are still the manifests, and the check is listed as incomplete.
    ofKubeProxy(context).catch(() => []),
  ])
  return uses.flat()
})

async function ofKubeProxy(context: FactContext) {
  if (!findStaticPod(context.host, 'kube-apiserver')) return []
  const api = await context.api()
  const spec = (await api.get<Workload>(KUBE_PROXY))?.spec.template.spec
  const targets = async (): Promise<Target[]> => [
    ['api', serverIn((await api.get<ConfigMap>(KUBE_PROXY_CONFIG))?.data?.['kubeconfig.conf'])],
  ]
  return spec ? useIn(context, 'kube-proxy', 'DaemonSet kube-system/kube-proxy', spec, targets) : []
}

async function targetsOf({ host, nodes }: FactContext, pod: StaticPod): Promise<Target[]> {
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
  context: FactContext,
  component: string,
  place: string,
  spec: PodSpec,
  targets: () => Promise<Target[]>,
) {
  const variables = variablesOf(spec)
  const names = Object.keys(variables).filter((name) => isProxyName(name) && !isNoProxyName(name))
  if (names.length === 0) return []
  const setting =
    proxySetting(variables, 'https_proxy') || proxySetting(variables, 'http_proxy') || variables[names[0]!]!
  // Cut by hand, since a password need not be fit for a URL.
  const { host, port } = splitHostPort(setting.replace(/^.*@|^\w+:\/\//s, '').replace(/\/.*/s, ''))
  const usual = setting.startsWith('https') ? 443 : setting.startsWith('socks') ? 1080 : 80
  const [answers, all] = await Promise.all([context.answers(host, Number(port) || usual), targets()])
  return [
    {
      component,
      place,
      variables: names,
      proxy: joinHostPort(host, Number(port) || usual),
      hasPassword: names.some((name) => variables[name]!.includes('@')),
      answers,
      /** The destinations inside the cluster that go through it. */
      proxied: all.flatMap(([what, where]) => (where && isProxied(spec, where) ? { what, where } : [])),
    },
  ]
}
