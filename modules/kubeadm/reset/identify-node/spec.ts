import { defineStep } from '#protocol/spec.ts'
import type { NodeIdentity } from '../model.ts'

export interface IdentifiedNode extends NodeIdentity {
  control_plane: boolean
  /** Those that it holds at present. */
  vips: string[]
  /** It has joined again, but has not been verified. */
  joined: boolean
  serving_bootstrap?: boolean
}

export const identifyNode = defineStep<{}, IdentifiedNode>('identify_node')
