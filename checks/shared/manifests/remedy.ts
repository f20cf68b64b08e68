import type { Draft } from '#controller/doctor/check.ts'
import { partsOf } from '../parts.ts'

/** The place of the checks of manifests among the others. */
export const AMONG_MANIFESTS = { after: ['kubelet-crash'], before: ['pod-start'] }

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
