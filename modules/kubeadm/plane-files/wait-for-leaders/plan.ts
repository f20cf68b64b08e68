import type { Host, Planner, Wait } from '#agent/api/plan.ts'
import { leasePath, type Lease } from '#agent/formats/kube-objects.ts'
import { findStaticPod, flagsOf, type StaticPod } from '#agent/kubeadm/static-pods.ts'
import { isRunning } from '../outlook.ts'
import type * as specs from './spec.ts'

const LEADERS = ['kube-controller-manager', 'kube-scheduler']
/** One that loses its lease just now ends, and kubelet may pause for five minutes before it starts it again. */
const SECONDS = 360

export const waitForLeaders: Planner<typeof specs.waitForLeaders> = async ({ components }, host) => {
  const waits: Wait[] = []
  for (const name of LEADERS.filter((each) => components.includes(each))) {
    const pod = findStaticPod(host, name)
    if (!pod || flagsOf(pod)['leader-elect'] === 'false') continue
    const lease = leaseOf(pod)
    const before = await renewalOf(host, lease).catch(() => undefined)
    if (!before) continue
    waits.push({
      what: `a ${name} to lead`,
      timeout: SECONDS,
      hint: `See /var/log/pods/kube-system_${name}-*.`,
      async until() {
        if (!(await isRunning(host, pod))) return 'it has ended, and kubelet has not started it again yet'
        return (await renewalOf(host, lease)) !== before || 'its lease has not been renewed'
      },
    })
  }
  return { waits }
}

function leaseOf(pod: StaticPod): string {
  const flags = flagsOf(pod)
  return leasePath(
    flags['leader-elect-resource-namespace'] ?? 'kube-system',
    flags['leader-elect-resource-name'] ?? pod.name,
  )
}

async function renewalOf(host: Host, lease: string): Promise<string | undefined> {
  return (await host.api().get<Lease>(lease))?.spec?.renewTime
}
