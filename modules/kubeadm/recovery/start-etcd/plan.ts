import type { Change, Host, Planner, PlannerArgs } from '#agent/api/plan.ts'
import { walFolder } from '#agent/kubeadm/etcd-data.ts'
import { setEtcdFlags } from '#agent/kubeadm/etcd-flags.ts'
import { findEtcd, isForced, type LocalEtcd } from '#agent/kubeadm/local-etcd.ts'
import { runningService } from '#agent/kubeadm/running-service.ts'
import { isControlPlane } from '#agent/kubeadm/static-pods.ts'
import { stoppedComponents } from '#agent/kubeadm/stopped-pods.ts'
import { pidOf, requireHeld } from '../own-member.ts'
import { updateNote } from '../note.ts'
import type * as specs from './spec.ts'

type Args = PlannerArgs<typeof specs.startEtcd>

export const startEtcd: Planner<typeof specs.startEtcd> = async (args, host) => {
  const etcd = findEtcd(host)
  const needsKubelet = host.live && (isControlPlane(host) || etcd?.runs === 'static-pod')
  const kubelet: Change[] =
    needsKubelet && !(await runningService(host, 'kubelet')) ? [{ kind: 'unit', action: 'start', name: 'kubelet' }] : []
  if (!etcd) return { changes: kubelet }
  // The settings come first, since a kubelet that starts would run the old ones.
  const edits = settings(args, host, etcd)
  return { changes: [...edits, ...kubelet, ...(await start(host, etcd, edits.length > 0, kubelet.length > 0))] }
}

function settings({ force_new_cluster, initial_cluster }: Args, host: Host, etcd: LocalEtcd): Change[] {
  if (force_new_cluster) {
    // The same step was broken off after the start.
    if (isForced(etcd) && !stoppedComponents(host).includes('etcd')) return []
    requireHeld(host, 'before a new cluster is forced')
    return [
      ...updateNote(host, { forced: true }),
      { kind: 'etcd-commit-log', path: walFolder(etcd) },
      ...setEtcdFlags(host, { 'force-new-cluster': 'true' }),
    ]
  }
  return setEtcdFlags(host, {
    ...(isForced(etcd) && { 'force-new-cluster': undefined }),
    ...(initial_cluster && { 'initial-cluster': initial_cluster, 'initial-cluster-state': 'existing' }),
  })
}

async function start(host: Host, etcd: LocalEtcd, isEdited: boolean, kubeletStarts: boolean): Promise<Change[]> {
  const hold = (stopped: boolean): Change => ({ kind: 'hold-pod', component: 'etcd', stopped })
  if (stoppedComponents(host).includes('etcd')) return [hold(false)]
  // A kubelet that has not reached the API since it started would go on with the old manifest.
  if (isEdited) return [hold(true), hold(false)]
  if (!host.live || (await pidOf(host, etcd))) return []
  const why = 'it is not running'
  if (etcd.runs === 'unit') return [{ kind: 'restart-etcd', service: etcd.service, why }]
  return kubeletStarts ? [] : [{ kind: 'restart-pod', component: 'etcd', why }]
}
