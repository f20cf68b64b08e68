// Nothing runs on a host that is gone for good. What is known of it comes from the other hosts.
import { isIP } from 'node:net'
import { aliasesOf } from '#controller/run/aliases.ts'
import type { Action, ActionContext } from '#controller/run/executor/action.ts'
import { hostScope } from '#controller/run/executor/variables.ts'
import { fromErrorData, isError, refuse } from '#lib/errors.ts'
import { listSome } from '#lib/words.ts'
import { memberName } from '#protocol/etcd-members.ts'
import type { ArgsOf, PlannerArgs, ResultOf, StepSpec } from '#protocol/spec.ts'
import { inSteps } from '../../in-steps.ts'
import { askOtherHosts } from '../../other-hosts.ts'
import { deleteNode } from '../delete-node/spec.ts'
import type { HostLeftovers, Membership } from '../model.ts'
import { dependentsOf, lossWarnings, remainingSteps, unclaimedNodes } from './consequences.ts'
import { matchHost, refuseIfAlive, requireQuorumWithout, type Match, type Others } from './match.ts'
import * as specs from './spec.ts'

type Args = ArgsOf<typeof specs.checkGoneHost>

export const checkGoneHost: Action<typeof specs.checkGoneHost> = async (args, context) => {
  const { node, member, warnings } = await checkHost(args, context)
  const parts = [node && `the Node ${node.name}`, member && `the etcd member ${memberName(member)}`].filter(Boolean)
  const message =
    parts.length > 0
      ? `The cluster has ${parts.join(' and ')} of this host.`
      : 'The cluster has no Node and no etcd member with the name or the address of this host.'
  return { result: { changed: false, todo: parts.length > 0 ? 'remove' : 'nothing' }, message, warnings }
}

/** One task, so that no choice of tags can separate the removal from the checks before it. */
export const removeGoneHost: Action<typeof specs.removeGoneHost> = async (args, context) => {
  const { node, member, gone } = await checkHost(args, context)
  if (!node && !member) return { result: { changed: false } }
  // The Node goes last, since a run that was broken off may need its addresses to find the member.
  return inSteps(context, async ({ onCluster }) => {
    if (member) await onCluster(specs.removeGoneMember, { id: member.id, name: context.host, gone })
    if (node) await onCluster(deleteNode, { node: node.name })
  })
}

async function checkHost(args: Args, context: ActionContext): Promise<Match & { gone: string[]; warnings: string[] }> {
  const { host } = context
  const [membership, others] = await askEveryone(args, context)
  const match = matchHost({ host, aliases: aliasesOf(context.run, host), node: args.node }, membership, others)
  const { node, member } = match
  if (!node && !member) return { ...match, gone: [], warnings: unclaimedNodes(membership, others) }

  refuseIfAlive(host, match)
  const leftovers = await findLeftovers(match, context)
  if (leftovers.answering.length > 0) {
    refuse(
      `${host} is not gone: a control plane gets an answer from ${leftovers.answering.join(', ')}`,
      'Repair the connection to the host, or switch it off.',
    )
  }
  const mark = node?.installers.find(({ name }) => name === 'Cluster API')?.mark
  if (mark && !args.allow_cluster_api) {
    refuse(`${host} is a machine of Cluster API (${mark})`, 'Delete its Machine, or add `-e allow_cluster_api=true`.')
  }
  const gone = member ? requireQuorumWithout(host, member, membership, others) : []
  const dependents = dependentsOf(match, others)
  const outage = dependents.length > 0 ? [`The API endpoint of ${listSome(dependents)} leads to ${host} alone`] : []
  if (outage[0] && !args.allow_downtime)
    refuse(outage[0], 'Point it at another control plane first, or accept that with `-e allow_downtime=true`.')
  return {
    ...match,
    gone,
    warnings: [...outage, ...lossWarnings(leftovers), ...remainingSteps(host, match, membership, others, gone)],
  }
}

/** All at once, since each may have to wait for a host that is gone. A host that answers is the first thing to say. */
async function askEveryone({ targets }: Args, context: ActionContext): Promise<[Membership, Others]> {
  const { run } = context
  const asked = [
    requireUnreachable(context),
    askCluster(context, specs.readRoster, {}),
    askOtherHosts(context),
  ] as const
  await Promise.allSettled(asked)
  const [, { roster: membership }, { answers, silent }] = await Promise.all(asked)
  const alsoGone = targets
    .filter((host) => silent.includes(host))
    .map((host) => ({ host, aliases: aliasesOf(run, host), node: hostScope(run, host).get('gone_node') as string }))
  return [membership, { answering: answers, silent, alsoGone }]
}

async function requireUnreachable({ host, connection }: ActionContext): Promise<void> {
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
async function findLeftovers({ node, member, aliases }: Match, context: ActionContext): Promise<HostLeftovers> {
  const ports = (member?.peerUrls ?? []).map((url) => Number(new URL(url).port)).filter(Boolean)
  const question = { node: node?.name, addresses: aliases.filter((alias) => isIP(alias)), ports }
  return (await askCluster(context, specs.findRemains, question)).remains
}

/** Without the API nothing can be checked, so that is a refusal in a preview too. */
async function askCluster<S extends StepSpec>(context: ActionContext, spec: S, args: PlannerArgs<S>) {
  const { result, error } = await context.call(spec, args, { cluster: true })
  if (error && error.code !== 'api-unreachable') throw fromErrorData(error)
  if (!error && !result.skipped) return result as ResultOf<S>
  return refuse(
    `${context.host} can only be removed through the API, but ${error?.message ?? 'no control plane is a running host'}`,
    'Keep the control planes in the inventory. An API server may hang for a minute or two after a member has died. If etcd has lost its quorum, bring a member back or restore a snapshot.',
  )
}
