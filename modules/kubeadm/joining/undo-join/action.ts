import type { Action } from '#controller/run/executor/action.ts'
import { inSteps } from '../../in-steps.ts'
import { deleteNode } from '../../reset/delete-node/spec.ts'
import { stopNode, unmountVolumes, wipeNode } from '../../reset/kubeadm-reset/spec.ts'
import { removeMember } from '../../reset/leave-etcd/spec.ts'
import * as specs from './spec.ts'

/** The member goes first, while it can still vote for that. */
export const undoJoin: Action<typeof specs.undoJoin> = (_args, context) =>
  inSteps(context, async ({ onHost, onCluster }) => {
    const identity = await onHost(specs.findFailedJoin, {})
    if (identity.peerUrls.length > 0) await onCluster(removeMember, identity)
    for (const step of [specs.recordFailedJoin, stopNode, unmountVolumes, wipeNode]) await onHost(step, {})
    await onCluster(deleteNode, { node: identity.name })
    await onHost(specs.forgetFailedJoin, {})
  })
