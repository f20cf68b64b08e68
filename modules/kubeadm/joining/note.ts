import { defineNote } from '#agent/kubeadm/repair-state.ts'
import { isText, isTexts, oneOf, shape } from '#lib/shape.ts'

/** It is there from just before kubeadm first changes the host, until the node has been verified. */
export const NOTE = defineNote<{
  stage: 'joining' | 'failed' | 'joined'
  name: string
  peerUrls: string[]
  etcdDirs: string[]
}>(
  'join.json',
  1,
  shape({ stage: oneOf('joining', 'failed', 'joined'), name: isText, peerUrls: isTexts, etcdDirs: isTexts }),
)
