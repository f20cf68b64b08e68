import type * as specs from '../../../../protocol/modules/cluster.ts'
import { isError, messageOf, NodemendError, toErrorData } from '../../../../protocol/errors.ts'
import type { ArgsOf } from '../../../../protocol/modules/spec.ts'
import { everyMemberHealthy } from '../../../cluster/etcd-members.ts'
import { findEtcd } from '../../../cluster/local-etcd.ts'
import { checkClusters, identityOf, membersOf, requireSpare, surveyEtcd } from '../../../cluster/quorum.ts'
import type { MemberIdentity } from '../../../cluster/quorum.ts'
import { awaitsKubelet } from '../../../cluster/running-pods.ts'
import { isControlPlane } from '../../../cluster/static-pods.ts'
import type { Planner } from '../../module.ts'

/** With `ask`, a host that cannot tell gives its `identity`, for judge_quorum on a control plane. */
export const etcdQuorum: Planner<ArgsOf<typeof specs.etcdQuorum> & { ask?: boolean }> = async (args, host) => {
  if (!findEtcd(host) && !isControlPlane(host)) {
    const identity = args.ask && args.without_this_member && host.live ? identityOf(host) : undefined
    return { result: { skipped: true, msg: 'This host runs no etcd member', identity } }
  }
  // Asking for it here skips the task where the host is only a directory.
  host.etcd()
  if (!args.without_this_member) {
    const [etcd, healthy] = [findEtcd(host), everyMemberHealthy(host, args.timeout)]
    const until = async () => (etcd?.runs === 'static-pod' && (await awaitsKubelet(host, etcd.pod))) || healthy.until()
    return { waits: [{ ...healthy, until }] }
  }
  const found = await surveyEtcd(host).catch((error: unknown) => {
    if (args.ask && isError(error, 'refused')) return error
    throw error
  })
  if (found instanceof Error) return { result: { identity: identityOf(host), refusal: toErrorData(found) } }
  return { warnings: requireSpare(found.clusters, found.identity, args.allow_downtime) }
}

/** For another host. `bystander` says that it has neither an API server nor an etcd that is known. */
export const judgeQuorum: Planner<{ identity: MemberIdentity; bystander: boolean; allow_downtime: boolean }> = async (
  { identity, bystander, allow_downtime },
  host,
) => {
  // This code has the next control plane asked.
  const unreachable = (error: unknown): never => {
    throw new NodemendError('api-unreachable', messageOf(error))
  }
  if (!bystander)
    return { warnings: requireSpare(await checkClusters(host).catch(unreachable), identity, allow_downtime) }
  const [member] = membersOf(await host.etcd().members().catch(unreachable), identity)
  if (!member) return {}
  throw new NodemendError(
    'refused',
    `The etcd member ${member.name} is at this host's address, but runs neither as a static pod nor as a systemd unit`,
    { hint: 'nodemend cannot look after it. Leave the host out with --limit.' },
  )
}
