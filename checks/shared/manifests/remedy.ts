import { PART, type Draft } from '#controller/doctor/check.ts'

/** The place of the checks of manifests among the others. */
export const AMONG_MANIFESTS = { after: ['kubelet-crash'], before: ['pod-start'] }

const BALANCER = /vip|nginx|haproxy|keepalived|lvscare/

/** The repair where there is a `cure`, and else the advice. */
export function remedy(host: string, cure: unknown, advice: string): Pick<Draft, 'repair' | 'advice'> {
  return cure ? { repair: { playbook: 'fix-manifest', hosts: [host] } } : { advice }
}

/** Without its manifest, a member is not known to be its host's, and the others see only that it is dead. */
export function memberPart(name: string): string {
  return `the etcd member ${name}`
}

export function partsWithout(pod: string, node: string): string[] {
  return [...partsOf(pod), ...(pod === 'etcd' ? [memberPart(node)] : [])]
}

/** What is down while that static pod is. */
export function partsOf(pod: string): string[] {
  if (pod === 'etcd') return [pod, 'kube-apiserver']
  return BALANCER.test(pod) ? [pod, PART.endpoint, PART.readiness] : [pod]
}
