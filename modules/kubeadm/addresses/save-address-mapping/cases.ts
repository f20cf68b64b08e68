import { movedControlPlane, SWAP } from '../../../../test/support/sample-hosts.ts'

export default [
  // It writes only nodemend's own notes, which are not reported as changes.
  { args: { mapping: SWAP }, files: movedControlPlane, changes: [], result: { mapping: SWAP } },
]
