import type { Host, Planner, Wait } from '#agent/api/plan.ts'
import type { Lease } from '#agent/formats/kube-objects.ts'
import { findStaticPod, flagsOf } from '#agent/kubeadm/static-pods.ts'
import { isRunning } from '../outlook.ts'
import type * as specs from './spec.ts'

const LEASES = '/apis/coordination.k8s.io/v1/namespaces/kube-system/leases'
const LEADERS = ['kube-controller-manager', 'kube-scheduler']
/** One that loses its lease just now ends, and kubelet may pause for five minutes before it starts it again. */
const SECONDS = 360

export const waitForLeaders: Planner<typeof specs.waitForLeaders> = async ({ components }, host) => {
  const waits: Wait[] = []
  for (const name of LEADERS.filter((each) => components.includes(each))) {
    const pod = findStaticPod(host, name)
    if (!pod || flagsOf(pod)['leader-elect'] === 'false') continue
    const before = await renewalOf(host, name).catch(() => undefined)
    if (!before) continue
    waits.push({
      what: `a ${name} to lead`,
      timeout: SECONDS,
      hint: `See /var/log/pods/kube-system_${name}-*.`,
      async until() {
        if (!(await isRunning(host, pod))) return 'it has ended, and kubelet has not started it again yet'
        return (await renewalOf(host, name)) !== before || 'its lease has not been renewed'
      },
    })
  }
  return { waits }
}

async function renewalOf(host: Host, name: string): Promise<string | undefined> {
  return (await host.api().get<Lease>(`${LEASES}/${name}`))?.spec?.renewTime
}
