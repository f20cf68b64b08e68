import type { Host, Planner } from '#agent/api/plan.ts'
import { splitHostPort } from '#agent/formats/address.ts'
import type { Node } from '#agent/formats/kube-objects.ts'
import { missingFromNoProxy } from '#agent/formats/no-proxy.ts'
import { readEndpoints } from '#agent/kubeadm/api-route.ts'
import { apiServersEtcd } from '#agent/kubeadm/etcd-access.ts'
import { readKubelet } from '#agent/kubeadm/kubelet.ts'
import { findEtcd } from '#agent/kubeadm/local-etcd.ts'
import { findStaticPod, flagsOf } from '#agent/kubeadm/static-pods.ts'
import { isError } from '#lib/errors.ts'
import type * as specs from './spec.ts'

export const proxyExemptions: Planner<typeof specs.proxyExemptions> = async (_, host) => {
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
  const endpoints = readEndpoints(host).map(({ endpoint }) => endpoint)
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
