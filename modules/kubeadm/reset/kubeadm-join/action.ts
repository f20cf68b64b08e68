import { randomBytes } from 'node:crypto'
import type { Action } from '#controller/run/executor/action.ts'
import { rememberSecret } from '#controller/secrets/index.ts'
import { kubeletServingRequest } from '../../certificates/kubelet-serving-request/spec.ts'
import { inSteps } from '../../in-steps.ts'
import { admitNode, armToken, shareKeys } from '../admit-node/spec.ts'
import { identifyNode, type IdentifiedNode } from '../identify-node/spec.ts'
import { viewCluster } from '../view-cluster/spec.ts'
import * as specs from './spec.ts'

export const kubeadmJoin: Action<typeof specs.kubeadmJoin> = (args, context) =>
  inSteps(context, async ({ onHost, onCluster }) => {
    const certifyKubelet = async ({ name, addresses, serving_bootstrap }: IdentifiedNode, address = addresses[0]) => {
      const node = { name, wanted: address ? [address] : [], held: addresses, serving_bootstrap }
      if (!serving_bootstrap || context.check) return
      for (const approve of [false, true]) await onCluster(kubeletServingRequest, { node, approve })
    }
    const identity = await onHost(identifyNode, {})
    const { view } = await onCluster(viewCluster, identity)
    if (identity.joined) await certifyKubelet(identity, view.node?.address)
    const needs = await onHost(specs.joinNeeds, { view })
    const certificate_key = needs.keys ? newSecret(32) : undefined
    if (certificate_key) await onCluster(shareKeys, { certificate_key })
    const { id } = await onCluster(admitNode, needs)
    const secret = newSecret(8)
    await onCluster(armToken, { id, secret })
    const join = { ...args, view, token: `${id}.${secret}`, certificate_key }
    await onHost(specs.prepareJoin, join)
    await onHost(specs.joinNode, join)
    await onHost(specs.finishJoin, { view })
    await certifyKubelet(await onHost(identifyNode, {}), needs.address)
  })

function newSecret(bytes: number): string {
  const secret = randomBytes(bytes).toString('hex')
  rememberSecret(secret)
  return secret
}
