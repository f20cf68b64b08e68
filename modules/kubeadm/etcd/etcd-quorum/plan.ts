import type { Planner } from '#agent/api/plan.ts'
import { everyMemberHealthy } from '#agent/kubeadm/etcd-members.ts'
import { findEtcd } from '#agent/kubeadm/local-etcd.ts'
import { checkClusters, inspectEtcd, membersOf, readMemberIdentity, requireSpare } from '#agent/kubeadm/quorum.ts'
import { awaitsKubelet } from '#agent/kubeadm/running-pods.ts'
import { isControlPlane } from '#agent/kubeadm/static-pods.ts'
import { isError, messageOf, NodemendError, refuse, toErrorData } from '#lib/errors.ts'
import type * as specs from './spec.ts'

/** With `ask`, a host that cannot tell gives its `identity`, for judge_quorum on a control plane. */
export const etcdQuorum: Planner<typeof specs.etcdQuorum> = async (args, host) => {
  if (!findEtcd(host) && !isControlPlane(host)) {
    const identity = args.ask && args.without_this_member && host.live ? readMemberIdentity(host) : undefined
    return { result: { skipped: true, msg: 'This host runs no etcd member', identity } }
  }
  // Asking for it here skips the task where the host is only a directory.
  host.etcd()
  if (!args.without_this_member) {
    const [etcd, healthy] = [findEtcd(host), everyMemberHealthy(host, args.timeout)]
    const until = async () => (etcd?.runs === 'static-pod' && (await awaitsKubelet(host, etcd.pod))) || healthy.until()
    return { waits: [{ ...healthy, until }] }
  }
  const found = await inspectEtcd(host).catch((error: unknown) => {
    if (args.ask && isError(error, 'refused')) return error
    throw error
  })
  if (found instanceof Error) return { result: { identity: readMemberIdentity(host), refusal: toErrorData(found) } }
  return { warnings: requireSpare(found.clusters, found.identity, args.allow_downtime) }
}

/** For another host. `bystander` says that it has neither an API server nor an etcd that is known. */
export const judgeQuorum: Planner<typeof specs.judgeQuorum> = async ({ identity, bystander, allow_downtime }, host) => {
  // This code has the next control plane asked.
  const unreachable = (error: unknown): never => {
    throw new NodemendError('api-unreachable', messageOf(error))
  }
  if (!bystander)
    return { warnings: requireSpare(await checkClusters(host).catch(unreachable), identity, allow_downtime) }
  const [member] = membersOf(await host.etcd().members().catch(unreachable), identity)
  if (!member) return {}
  refuse(
    `The etcd member ${member.name} is at this host's address, but runs neither as a static pod nor as a systemd unit`,
    'nodemend cannot manage such a member. Leave the host out with --limit.',
  )
}
