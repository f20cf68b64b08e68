import { setByOthers } from '#agent/formats/fields.ts'
import type { Node } from '#agent/formats/kube-objects.ts'
import { CORDON_MARK, KEPT_MARK } from '#protocol/temporary.ts'

export const KEPT_AT = ['metadata', 'annotations', KEPT_MARK]
export const UNSCHEDULABLE = ['spec', 'unschedulable']

/** A mark may have outlived its cordon, so the server's record of who set the field counts too. */
export function isCordonedByOperator(node: Node): boolean {
  return !!node.spec.unschedulable && (!node.metadata.annotations?.[CORDON_MARK] || setByOthers(node, UNSCHEDULABLE))
}
