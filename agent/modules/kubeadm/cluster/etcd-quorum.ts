import type * as specs from '../../../../protocol/modules/cluster.ts'
import { NodemendError } from '../../../../protocol/errors.ts'
import { ailments, checkMembers, everyMemberHealthy } from '../../../cluster/etcd-members.ts'
import { findStaticPod } from '../../../cluster/static-pods.ts'
import type { Module } from '../../module.ts'

export const etcdQuorum: Module<typeof specs.etcdQuorum> = async (args, host) => {
  if (!findStaticPod(host, 'etcd')) {
    const external = findStaticPod(host, 'kube-apiserver') ? ['the health of the external etcd'] : undefined
    return { result: { skipped: true, msg: 'This host runs no etcd member' }, unverified: external }
  }
  // Asking for it here skips the task where the host is only a directory.
  const etcd = host.etcd()
  if (!args.without_this_member) return { waits: [everyMemberHealthy(host, args.timeout)] }

  const [{ memberId }, members] = await Promise.all([etcd.status(), checkMembers(host)])
  const others = members.filter(({ id }) => id !== memberId)
  const trouble = ailments(others)
  if (trouble) {
    throw new NodemendError('refused', `etcd cannot spare this member: ${trouble}`, {
      hint: 'Mend or remove that member first. `nodemend doctor` shows what ails it.',
    })
  }
  const voters = members.filter(({ learner }) => !learner).length
  if (others.filter(({ learner }) => !learner).length > voters / 2) return {}
  const outage = `etcd has ${voters === 1 ? 'one member' : 'two members'}, so the API is down while this one is away`
  if (args.allow_downtime) return { warnings: [outage] }
  throw new NodemendError('refused', outage, { hint: 'Accept that with `-e allow_downtime=true`.' })
}
