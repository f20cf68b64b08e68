// What the controller has a control plane do for a node that joins.
import { randomBytes } from 'node:crypto'
import { rememberSecret } from '#controller/secrets/index.ts'
import { kubeletServingRequest } from '../certificates/kubelet-serving-request/spec.ts'
import type { Step } from '../in-steps.ts'
import { admitNode, armToken, shareKeys } from './admit-node/spec.ts'
import type { IdentifiedNode } from './identify-node/spec.ts'
import type { SavedNode } from './model.ts'

/** The token, and with `keys` the key to the shared keys. Both last until the enclosing block ends. */
export async function admit(onCluster: Step, needs: { name: string; node?: SavedNode; keys: boolean }) {
  const certificate_key = needs.keys ? newSecret(32) : undefined
  if (certificate_key) await onCluster(shareKeys, { certificate_key })
  const { id } = await onCluster(admitNode, needs)
  const secret = newSecret(8)
  await onCluster(armToken, { id, secret })
  return { token: `${id}.${secret}`, certificate_key }
}

/** Approves the serving certificate of a kubelet that asks the cluster for one. */
export async function certifyKubelet(onCluster: Step, identity: IdentifiedNode, address = identity.addresses[0]) {
  const { name, addresses, serving_bootstrap } = identity
  const node = { name, wanted: address ? [address] : [], held: addresses, serving_bootstrap }
  for (const approve of serving_bootstrap ? [false, true] : [])
    await onCluster(kubeletServingRequest, { node, approve })
}

function newSecret(bytes: number): string {
  const secret = randomBytes(bytes).toString('hex')
  rememberSecret(secret)
  return secret
}
