import { randomBytes } from 'node:crypto'
import type * as specs from '../../../protocol/modules/disruption/reset.ts'
import type { ClusterView, NodeIdentity } from '../../../protocol/reset.ts'
import { rememberSecret } from '../../secrets.ts'
import type { Action } from '../action.ts'
import { inSteps } from './steps.ts'

// Each of these joins what the node knows with what a control plane knows.

export const checkReset: Action<typeof specs.checkReset> = (args, context) =>
  inSteps(context, async ({ onHost, onCluster }) => {
    const identity = await onHost<NodeIdentity>('identify_node')
    // A cluster that is to be destroyed may have no API left.
    const { view } = args.destroy_cluster
      ? ((await context.call('view_cluster', { ...identity }, { cluster: true }).catch(() => undefined))?.result ?? {})
      : await onCluster('view_cluster', identity)
    await onHost('judge_reset', { ...args, view })
  })

export const saveNode: Action<typeof specs.saveNode> = ({ offline }, context) =>
  inSteps(context, async ({ onHost, onCluster }) => {
    await onHost('record_node', offline ? {} : await onCluster('view_cluster', await onHost('identify_node')))
  })

export const leaveEtcd: Action<typeof specs.leaveEtcd> = (_args, context) =>
  inSteps(context, async ({ onHost, onCluster }) => onCluster('remove_member', await onHost('identify_node')))

/** One task, so that no choice of tags can part the reset from the proof before it. */
export const kubeadmReset: Action<typeof specs.kubeadmReset> = (_args, context) =>
  inSteps(context, async ({ onHost }) => {
    await onHost('stop_node')
    await onHost('unmount_volumes')
    await onHost('wipe_node')
  })

export const kubeadmJoin: Action<typeof specs.kubeadmJoin> = (args, context) =>
  inSteps(context, async ({ onHost, onCluster }) => {
    const { view } = await onCluster<{ view: ClusterView }>('view_cluster', await onHost('identify_node'))
    const needs = await onHost<{ keys: boolean }>('join_needs', { view })
    const certificate_key = needs.keys ? newSecret(32) : undefined
    if (certificate_key) await onCluster('share_keys', { certificate_key })
    const { id } = await onCluster<{ id: string }>('admit_node', needs)
    const secret = newSecret(8)
    await onCluster('arm_token', { id, secret })
    await onHost('join_node', { ...args, view, token: `${id}.${secret}`, certificate_key })
  })

function newSecret(bytes: number): string {
  const secret = randomBytes(bytes).toString('hex')
  rememberSecret(secret)
  return secret
}
