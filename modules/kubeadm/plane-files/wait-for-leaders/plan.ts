import type { Host, Planner, Wait } from '#agent/api/plan.ts'
import type { Lease } from '#agent/formats/kube-objects.ts'
import { findStaticPod, flagsOf } from '#agent/kubeadm/static-pods.ts'
import { isRunning } from '../outlook.ts'
import type * as specs from './spec.ts'

const LEASES = '/apis/coordination.k8s.io/v1/namespaces/kube-system/leases'

export const waitForLeaders: Planner<typeof specs.waitForLeaders> = async (_args, host) => {
  const waits: Wait[] = []
  for (const name of ['kube-controller-manager', 'kube-scheduler']) {
    const pod = findStaticPod(host, name)
    if (!pod || flagsOf(pod)['leader-elect'] === 'false' || !(await isRunning(host, pod))) continue
    const before = await renewalOf(host, name).catch(() => undefined)
    if (!before) continue
    waits.push({
      what: `a ${name} to lead`,
      timeout: 90,
      hint: `See /var/log/pods/kube-system_${name}-*.`,
      until: async () => (await renewalOf(host, name)) !== before || 'its lease has not been renewed',
    })
  }
  return { waits }
}

async function renewalOf(host: Host, name: string): Promise<string | undefined> {
  return (await host.api().get<Lease>(`${LEASES}/${name}`))?.spec?.renewTime
}
