import type { Action } from '#controller/run/executor/action.ts'
import { inSteps } from '../../in-steps.ts'
import { admit, certifyKubelet } from '../admission.ts'
import { identifyNode } from '../identify-node/spec.ts'
import { viewCluster } from '../view-cluster/spec.ts'
import * as specs from './spec.ts'

export const kubeadmJoin: Action<typeof specs.kubeadmJoin> = (args, context) =>
  inSteps(context, async ({ onHost, onCluster }) => {
    const identity = await onHost(identifyNode, {})
    const { view } = await onCluster(viewCluster, identity)
    if (identity.joined && !context.check) await certifyKubelet(onCluster, identity, view.node?.address)
    const needs = await onHost(specs.joinNeeds, { view })
    const join = { ...args, view, ...(await admit(onCluster, needs)) }
    await onHost(specs.prepareJoin, join)
    await onHost(specs.joinNode, join)
    await onHost(specs.finishJoin, { view })
    const joined = await onHost(identifyNode, {})
    if (!context.check) await certifyKubelet(onCluster, joined, needs.address)
  })
