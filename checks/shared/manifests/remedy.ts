import { PART, type Draft } from '#controller/doctor/check.ts'

export const FIX_MANIFEST = { 'fix-manifest': { fixOrder: 6 } }
/** The place of the checks of manifests among the others. */
export const AMONG_MANIFESTS = { after: ['kubelet-crash'], before: ['pod-start'] }

const BALANCER = /vip|nginx|haproxy|keepalived|lvscare/

/** The repair where there is a `cure`, and else the advice. */
export function remedy(host: string, cure: unknown, advice: string): Pick<Draft, 'repair' | 'advice'> {
  return cure ? { repair: { playbook: 'fix-manifest', hosts: [host] } } : { advice }
}

/** What is down while that static pod is. */
export function partsOf(pod: string): string[] {
  return BALANCER.test(pod) ? [pod, PART.endpoint, PART.readiness] : [pod]
}
