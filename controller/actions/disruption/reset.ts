import { randomBytes } from 'node:crypto'
import type * as specs from '../../../protocol/modules/disruption/reset.ts'
import type { ClusterView, NodeIdentity, Reliance } from '../../../protocol/reset.ts'
import type { HostTopology } from '../../../protocol/topology.ts'
import { rememberSecret } from '../../secrets.ts'
import type { Action, ActionContext } from '../action.ts'
import { askOtherHosts } from '../other-hosts.ts'
import { whoDependsOn } from './endpoint.ts'
import { inSteps } from './steps.ts'

// Each of these joins what the node knows with what a control plane knows.

interface Identity extends NodeIdentity {
  control_plane: boolean
  /** Those that it holds at present. */
  vips: string[]
  /** It has joined again, and was not yet seen to work. */
  joined: boolean
  serving_bootstrap?: boolean
}

export const checkReset: Action<typeof specs.checkReset> = (args, context) =>
  inSteps(context, async ({ onHost, onCluster }) => {
    const identity = await onHost<Identity>('identify_node')
    // A cluster that is to be destroyed may have no API left.
    const { view } = args.destroy_cluster
      ? ((await context.call('view_cluster', { ...identity }, { cluster: true }).catch(() => undefined))?.result ?? {})
      : await onCluster('view_cluster', identity)
    const isPlane =
      !args.destroy_cluster && (identity.control_plane || (view as ClusterView).controlPlanes.includes(identity.name))
    const reliance = isPlane ? await relianceOn(context, identity, args.rejoin ? [] : args.targets) : {}
    await onHost('judge_reset', { ...args, ...reliance, view })
  })

export const saveNode: Action<typeof specs.saveNode> = (args, context) =>
  inSteps(context, async ({ onHost, onCluster }) => {
    const { view } = args.offline ? {} : await onCluster('view_cluster', await onHost('identify_node'))
    await onHost('record_node', { ...args, view })
  })

export const pullImages: Action<typeof specs.pullImages> = (args, context) =>
  inSteps(context, async ({ onHost, onCluster }) => {
    const { view } = await onCluster('view_cluster', await onHost('identify_node'))
    await onHost('pull_images', { ...args, view })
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
    const certifyKubelet = async ({ name, addresses, serving_bootstrap }: Identity, address = addresses[0]) => {
      const node = { name, wanted: [address], held: addresses, serving_bootstrap }
      if (!serving_bootstrap || context.check) return
      for (const approve of [false, true]) await onCluster('kubelet_serving_request', { node, approve })
    }
    const identity = await onHost<Identity>('identify_node')
    const { view } = await onCluster<{ view: ClusterView }>('view_cluster', identity)
    if (identity.joined) await certifyKubelet(identity, view.node?.address)
    const needs = await onHost<{ keys: boolean; address?: string }>('join_needs', { view })
    const certificate_key = needs.keys ? newSecret(32) : undefined
    if (certificate_key) await onCluster('share_keys', { certificate_key })
    const { id } = await onCluster<{ id: string }>('admit_node', needs)
    const secret = newSecret(8)
    await onCluster('arm_token', { id, secret })
    const join = { ...args, view, token: `${id}.${secret}`, certificate_key }
    await onHost('prepare_join', join)
    await onHost('join_node', join)
    await onHost('finish_join', { view })
    await certifyKubelet(await onHost<Identity>('identify_node'), needs.address)
  })

/** Hosts that are `leaving` for good need no way to the API. */
async function relianceOn(context: ActionContext, { addresses, vips }: Identity, leaving: string[]): Promise<Reliance> {
  const { dependents, independents } = await whoDependsOn(context, addresses)
  const others = vips.length > 0 ? await askOtherHosts<{ topology: HostTopology }>(context, 'host_topology') : undefined
  const sharedVips = (others?.answers ?? []).flatMap(([, { topology }]) => topology.vips.map(({ address }) => address))
  return { dependents: dependents.filter((name) => !leaving.includes(name)), independents, sharedVips }
}

function newSecret(bytes: number): string {
  const secret = randomBytes(bytes).toString('hex')
  rememberSecret(secret)
  return secret
}
