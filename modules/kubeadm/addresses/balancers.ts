// Reloads the balancers and VIPs in front of the API servers, once their settings have the new addresses.
import type { Host } from '#agent/api/host.ts'
import { findApiBalancers } from '#agent/kubeadm/api-route.ts'
import { findVips } from '#agent/kubeadm/balancers.ts'
import { listContainers, staticPodSettles } from '#agent/kubeadm/running-pods.ts'
import { serviceRuns } from '#agent/kubeadm/running-service.ts'
import { changedSince, containerStart } from '#agent/kubeadm/stale-credentials.ts'
import { findStaticPod } from '#agent/kubeadm/static-pods.ts'
import { showUnit } from '#agent/os/systemd.ts'
import type { Change } from '#protocol/change.ts'
import type { Balancer, Vip } from '#protocol/topology.ts'
import { emptyPlan } from '../plans.ts'
import { writeSavedMapping, type SavedMapping } from './saved-mapping.ts'

/** Each program once. A VIP comes last, since it may be given up while the balancer behind it is down. */
export function findBalancersAndVips(host: Host): (Balancer | Vip)[] {
  const all = [...findApiBalancers(host), ...findVips(host)]
  return all.filter((each) => each === all.find(({ name, runs }) => name === each.name && runs === each.runs))
}

/** Makes those whose settings this move has changed read them. `moved` says that the host has a new address. */
export async function reloadBalancers(host: Host, saved: SavedMapping, moved: boolean) {
  const plan = emptyPlan()
  const reloaded = { ...saved.reloaded }
  for (const { program, runs, name, sources } of findBalancersAndVips(host)) {
    const mapped = sources.filter((path) => saved.files[host.files.realpath(path)])
    if (mapped.length === 0) continue
    if (runs === 'static-pod') {
      plan.changes.push(...(await podRestart(host, name, mapped)))
      plan.waits.push(staticPodSettles(host, name))
      continue
    }
    const { LoadState, ActiveState, CanReload } = await showUnit(host, `${name}.service`)
    if (LoadState === 'not-found' || ActiveState === 'inactive') {
      plan.warnings.push(`No unit runs ${program} here. Whatever does must read ${mapped.join(', ')} again.`)
      continue
    }
    plan.waits.push(serviceRuns(host, name))
    const version = Math.max(...mapped.map((path) => host.files.stat(path)!.modified))
    if (reloaded[name] === version) continue
    reloaded[name] = version
    // A reload drops no connection. keepalived keeps the sockets of its old address across one.
    const mayReload = ActiveState === 'active' && CanReload === 'yes' && !(moved && program === 'keepalived')
    plan.changes.push({ kind: 'unit', action: mayReload ? 'reload' : 'restart', name })
  }
  if (plan.changes.some(({ kind }) => kind === 'unit'))
    plan.changes.push(...writeSavedMapping(host, { ...saved, reloaded }))
  return plan
}

/** kubelet restarts a pod for a changed manifest, but not for a changed file that the pod mounts. */
async function podRestart(host: Host, component: string, mapped: string[]): Promise<Change[]> {
  const pod = findStaticPod(host, component)!
  const [newest] = await listContainers(host, pod)
  const settings = mapped.filter((path) => path !== pod.path)
  const stale = newest && changedSince(host, settings, containerStart(newest))
  return stale ? [{ kind: 'restart-pod', component, why: `it ${stale}` }] : []
}
