import { createHash, createPublicKey } from 'node:crypto'
import { controlPlane } from '../../../../test/support/sample-hosts.ts'

const node = controlPlane()
const publicKey = createPublicKey(node['/etc/kubernetes/pki/sa.pub']).export({ type: 'spki', format: 'der' })
const keyId = createHash('sha256').update(publicKey).digest('base64url')

export default [{ args: {}, files: node, changes: [], result: { accepted: [keyId], signing: [keyId, keyId] } }]
