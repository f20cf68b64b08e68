import { defineNote } from '#agent/kubeadm/repair-state.ts'
import { isText, oneOf, shape } from '#lib/shape.ts'

/** It is there from a node's first change until it has been verified. `stage` is what is under way. */
export const NOTE = defineNote<{ version: string; stage: 'apply' | 'node' | 'kubelet' }>(
  'upgrade.json',
  1,
  shape({ version: isText, stage: oneOf('apply', 'node', 'kubelet') }),
)
