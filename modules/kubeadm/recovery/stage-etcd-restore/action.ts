import type { Action, ActionContext } from '#controller/run/executor/action.ts'
import { refuse } from '#lib/errors.ts'
import type { NewCluster } from '#protocol/change.ts'
import { reopenSource } from '../backup-source.ts'
import { readMemberSettings } from '../read-etcd-host/spec.ts'
import { lookAt } from '../survey.ts'
import * as specs from './spec.ts'

export const stageEtcdRestore: Action<typeof specs.stageEtcdRestore> = async (args, context) => {
  const { plan, identity } = args
  const { snapshot } = await reopenSource(plan, identity, context)
  // A host that is yet to be rebuilt has no settings to ask for.
  const members = context.check && plan.rebuild ? [] : await readMembers(plan.members, context)
  const cluster = { members, token: `nodemend-${context.run.id}`, revision: plan.revision }
  return context.call(specs.stageEtcdRestore, {
    ...args,
    cluster,
    snapshot: context.offerRanges(snapshot, snapshot.read),
  })
}

/** From their settings as they are now, since a rebuilt member may have been given a new address. */
async function readMembers(hosts: string[], context: ActionContext): Promise<NewCluster['members']> {
  const members = await Promise.all(
    hosts.map(async (host) => (await lookAt(context, host, readMemberSettings, {})).result.member),
  )
  const claims = members.flatMap(({ name, peerUrls }) => [name, ...peerUrls])
  const shared = claims.find((claim, at) => claims.indexOf(claim) !== at)
  if (shared)
    refuse(`Two etcd members are both ${shared}`, 'List each machine once, and give each member its own name and URL.')
  return members
}
