// A host that is gone for good is asked nothing. The control planes and the other hosts speak for it.
import { isIP } from 'node:net'
import { fromErrorData, isError } from '../../../../protocol/errors.ts'
import type * as specs from '../../../../protocol/modules/disruption/reset.ts'
import type { ArgsOf } from '../../../../protocol/modules/spec.ts'
import type { Remains, Roster } from '../../../../protocol/reset.ts'
import type { HostTopology } from '../../../../protocol/topology.ts'
import { listSome } from '../../../report/text.ts'
import { hostScope } from '../../../run/variables.ts'
import { aliasesOf } from '../../../topology/aliases.ts'
import type { ControlAction, ControlContext } from '../../control/context.ts'
import { askOtherHosts } from '../../other-hosts.ts'
import { inSteps } from '../steps.ts'
import { dependentsOf, looseEnds, losses, unclaimedNodes } from './consequences.ts'
import { describe, matchHost, refuse, refuseSignsOfLife, requireSpareMember, type Match, type Others } from './judge.ts'

type Args = ArgsOf<typeof specs.checkGoneHost>

export const checkGoneHost: ControlAction<typeof specs.checkGoneHost> = async (args, context) => {
  const { node, member, warnings } = await examine(args, context)
  const parts = [node && `the Node ${node.name}`, member && `the etcd member ${describe(member)}`].filter(Boolean)
  const message =
    parts.length > 0
      ? `The cluster has ${parts.join(' and ')} of this host.`
      : 'The cluster has no Node and no etcd member with the name or the address of this host.'
  return { result: { changed: false, todo: parts.length > 0 ? 'remove' : 'nothing' }, message, warnings }
}

/** One task, so that no choice of tags can part the removal from the proof before it. */
export const removeGoneHost: ControlAction<typeof specs.removeGoneHost> = async (args, context) => {
  const { node, member, gone } = await examine(args, context)
  if (!node && !member) return { result: { changed: false } }
  // The Node goes last, since a run that was broken off may need its addresses to find the member.
  return inSteps(context, async ({ onCluster }) => {
    if (member) await onCluster('remove_gone_member', { id: member.id, name: context.host, gone })
    if (node) await onCluster('delete_node', { node: node.name })
  })
}

async function examine(args: Args, context: ControlContext): Promise<Match & { gone: string[]; warnings: string[] }> {
  const { host } = context
  const [roster, others] = await hearEveryone(args, context)
  const match = matchHost(
    { host, aliases: aliasesOf(context.job.frame.batch.run, host), node: args.node },
    roster,
    others,
  )
  const { node, member } = match
  if (!node && !member) return { ...match, gone: [], warnings: unclaimedNodes(roster, others) }

  refuseSignsOfLife(host, match)
  const remains = await findRemains(match, context)
  if (remains.answering.length > 0) {
    refuse(
      `${host} is not gone: a control plane gets an answer from ${remains.answering.join(', ')}`,
      'Mend the way to the host, or switch it off.',
    )
  }
  const mark = node?.installers.find(({ name }) => name === 'Cluster API')?.mark
  if (mark && !args.allow_cluster_api) {
    refuse(`${host} is a machine of Cluster API (${mark})`, 'Delete its Machine, or add `-e allow_cluster_api=true`.')
  }
  const gone = member ? requireSpareMember(host, member, roster, others) : []
  const dependents = dependentsOf(match, others)
  const outage = dependents.length > 0 ? [`The API endpoint of ${listSome(dependents)} leads to ${host} alone`] : []
  if (outage[0] && !args.allow_downtime)
    refuse(outage[0], 'Point it at another control plane first, or accept that with `-e allow_downtime=true`.')
  return { ...match, gone, warnings: [...outage, ...losses(remains), ...looseEnds(host, match, roster, others, gone)] }
}

/** All at once, since each may have to wait for a host that is gone. A host that answers is the first thing to say. */
async function hearEveryone({ targets }: Args, context: ControlContext): Promise<[Roster, Others]> {
  const { run } = context.job.frame.batch
  const asked = [
    requireSilence(context),
    askCluster<{ roster: Roster }>(context, 'read_roster'),
    askOtherHosts<{ topology: HostTopology }>(context, 'host_topology'),
  ] as const
  await Promise.allSettled(asked)
  const [, { roster }, { answers, silent }] = await Promise.all(asked)
  const alsoGone = targets
    .filter((host) => silent.includes(host))
    .map((host) => ({ host, aliases: aliasesOf(run, host), node: hostScope(run, host).get('gone_node') as string }))
  return [roster, { answering: answers.map(([host, { topology }]) => [host, topology]), silent, alsoGone }]
}

async function requireSilence({ host, connection }: ControlContext): Promise<void> {
  try {
    await connection()
  } catch (error) {
    if (isError(error, 'unreachable')) return
    if (!isError(error, 'host-key', 'authentication')) throw error
    refuse(
      `${host} is not gone, or another machine has its address: ${error.message}`,
      'If it was reinstalled, trust its new key and leave out host_is_gone. If the address is now that of another host, list it under that host alone.',
    )
  }
  refuse(`${host} is not gone: it answers over SSH`, 'Leave out host_is_gone, so that it is drained and reset.')
}

/** A member without a quorum is not healthy, though it runs. So its ports are tried too. */
async function findRemains({ node, member, aliases }: Match, context: ControlContext): Promise<Remains> {
  const ports = (member?.peerUrls ?? []).map((url) => Number(new URL(url).port)).filter(Boolean)
  const question = { node: node?.name, addresses: aliases.filter((alias) => isIP(alias)), ports }
  return (await askCluster<{ remains: Remains }>(context, 'find_remains', question)).remains
}

/** Without the API nothing can be proved, so that is a refusal in a preview too. */
async function askCluster<Result>(context: ControlContext, module: string, args = {}): Promise<Result> {
  const { result, error } = await context.call(module, args, { cluster: true })
  if (error && error.code !== 'api-unreachable') throw fromErrorData(error)
  if (!error && !result.skipped) return result as Result
  return refuse(
    `${context.host} can only be removed through the API, but ${error?.message ?? 'no control plane is a running host'}`,
    'Keep the control planes in the inventory. An API server may hang for a minute or two after a member has died. If etcd has lost its quorum, bring a member back or restore a snapshot.',
  )
}
