import { defineNote } from '#agent/kubeadm/repair-state.ts'
import { isNumber, isText, optional, shape } from '#lib/shape.ts'
import type { AddressMove } from './move.ts'

const isAddressing = shape({ address: isText, prefix: isNumber, gateway: optional(isText) })
const isMove = shape({ interface: isText, label: optional(isText), from: isAddressing, to: isAddressing })

/** The host's latest move. `droppedAt` is when its old address went, in milliseconds since 1970. */
export const SAVED_MOVE = defineNote<{ move: AddressMove; droppedAt?: number }>(
  'address-move.json',
  1,
  shape({ move: isMove, droppedAt: optional(isNumber) }),
)
