import { clusterSeenBy, defineCheck, isNode } from '#controller/doctor/check.ts'
import type { ClusterFacts, Draft, NodeFacts } from '#controller/doctor/check.ts'
import { hasPlainNetwork } from '../shared/cluster/plain-network.ts'
import { SERVICE_TIMEOUT } from '../shared/errors.ts'

/** Cilium, kube-router and Antrea can serve Services themselves. */
const NEED_KUBE_PROXY = ['flannel', 'canal', 'calico', 'weave']
const withKubeadm = (addon: string) =>
  `Apply it again from where you keep it, or run \`kubeadm init phase addon ${addon} --config FILE\` on a control plane, with the ClusterConfiguration of the ConfigMap kubeadm-config in FILE.`

export default defineCheck({
  id: 'missing-addon',
  finds: 'kube-proxy or CoreDNS deleted or scaled to zero, in a cluster that relies on it',
  after: ['kubelet-crash'],
  before: ['pod-start'],
  explains: [{ ...SERVICE_TIMEOUT, cause: 'kube-proxy has been deleted' }],
  needs: ['cluster'],
  uses: ['missingDns', 'clusterDns', 'cni'],
  evaluate: (node, facts) => [...kubeProxy(node, facts), ...(clusterSeenBy(node, facts) ? dns(node) : [])],
})

/** It is told on each node, since it explains what fails there. */
function kubeProxy(node: NodeFacts, { cluster }: ClusterFacts): Draft[] {
  if (!cluster?.kubeProxyAbsence || !isNode(node)) return []
  const { cnis, kubeProxyAbsence } = cluster
  if (!(cnis.length > 0 ? cnis.every((name) => NEED_KUBE_PROXY.includes(name)) : hasPlainNetwork(node))) return []
  const isDeleted = kubeProxyAbsence === 'deleted'
  return [
    {
      subject: 'kube-proxy',
      severity: 'error',
      message: isDeleted ? 'The DaemonSet kube-proxy is gone' : 'The DaemonSet kube-proxy selects no node',
      evidence: [
        `no kube-proxy runs, and ${cnis.join(', ') || 'the pod network'} does not serve Services in its place`,
      ],
      symptoms: ['Services keep their old backends, and stop working on a node when it boots'],
      advice: isDeleted
        ? `${withKubeadm('kube-proxy')} That also resets its ConfigMap, so save that first.`
        : 'Correct its nodeSelector or affinity with `kubectl -n kube-system edit daemonset kube-proxy`.',
      breaks: ['kube-proxy'],
    },
  ]
}

function dns({ missingDns, clusterDns = [] }: NodeFacts): Draft[] {
  if (!missingDns) return []
  const { service, deployment, address } = missingDns
  // A cache on each node has a link-local address, and passes the cluster's names on to the Service.
  if (!clusterDns.some((server) => !service || server === address || server.startsWith('169.254.'))) return []
  const draft = {
    subject: 'dns',
    severity: 'error' as const,
    symptoms: ['pods cannot resolve names'],
    breaks: ['coredns'],
  }
  const asks = `kubelet tells pods to ask ${clusterDns.join(', ')}`
  const advice = `${withKubeadm('coredns')} Save the ConfigMap coredns first.`
  if (!service)
    return [
      { ...draft, message: "CoreDNS's Service is gone", evidence: [`no Service selects ${deployment}`, asks], advice },
    ]
  const evidence = [`the Service ${service} has no pod`, asks]
  if (!deployment) return [{ ...draft, message: "CoreDNS's Deployment is gone", evidence, advice }]
  const scale = `Scale it up, as with \`kubectl -n kube-system scale deployment ${deployment.split('/')[1]} --replicas=2\`.`
  return [{ ...draft, message: 'CoreDNS is scaled to zero', evidence, advice: scale }]
}
