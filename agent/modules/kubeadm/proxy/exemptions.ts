import { isError } from '../../../../protocol/errors.ts'
import type { proxyExemptions as spec } from '../../../../protocol/modules/proxy.ts'
import { endpointsOf } from '../../../cluster/api-route.ts'
import { apiServersEtcd } from '../../../cluster/etcd-access.ts'
import { readKubelet } from '../../../cluster/kubelet.ts'
import { findEtcd } from '../../../cluster/local-etcd.ts'
import { findStaticPod, flagsOf } from '../../../cluster/static-pods.ts'
import { splitHostPort } from '../../../formats/address.ts'
import type { Node } from '../../../formats/kube-objects.ts'
import { missingFromNoProxy } from '../../../formats/no-proxy.ts'
import type { Host } from '../../../host/host.ts'
import type { Module } from '../../module.ts'

export const proxyExemptions: Module<typeof spec> = async (_, host) => {
  const known = exemptionsInFiles(host)
  const warnings: string[] = []
  if (host.live && findStaticPod(host, 'kube-apiserver')) {
    try {
      known.push(...(await host.api().list<Node>('/api/v1/nodes')).flatMap(exemptionsOfNode))
    } catch (error) {
      if (!isError(error, 'api-unreachable')) throw error
      warnings.push(`The addresses of the nodes could not be listed. ${error.message}`)
    }
  }
  return { warnings, result: { no_proxy: missingFromNoProxy('', known) } }
}

/** Ranges come first, since they make many of the addresses needless. */
function exemptionsInFiles(host: Host): string[] {
  const [server, manager] = ['kube-apiserver', 'kube-controller-manager'].map((name) => {
    const pod = findStaticPod(host, name)
    return pod ? flagsOf(pod) : {}
  })
  const kubelet = readKubelet(host)
  const endpoints = endpointsOf(host).map(({ endpoint }) => endpoint)
  const { urls = [], others = [] } = apiServersEtcd(host.files) ?? {}
  const lists = (...values: (string | undefined)[]) =>
    values.flatMap((value) => value?.split(',') ?? []).filter(Boolean)
  return [
    ...lists(server?.['service-cluster-ip-range'], manager?.['cluster-cidr']),
    // Webhooks are called as NAME.NAMESPACE.svc, which neither a range nor the cluster domain matches.
    '.svc',
    `.${kubelet.config.clusterDomain ?? 'cluster.local'}`,
    ...lists(server?.['advertise-address'], kubelet.flags['node-ip']),
    ...lists(...endpoints, ...urls, ...others.flat(), findEtcd(host)?.flags['initial-cluster']).map(hostOfUrl),
  ]
}

function exemptionsOfNode({ spec, status }: Node): string[] {
  return [...(spec.podCIDRs ?? []), ...(status?.addresses ?? []).map(({ address }) => address)]
}

function hostOfUrl(url: string): string {
  return splitHostPort(url.replace(/^.*?:\/\/|\/.*$/g, '')).host
}
