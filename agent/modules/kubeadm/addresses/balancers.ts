// What stands between the nodes and the API servers, once its settings have been mapped.
import type { Change } from '../../../../protocol/change.ts'
import type { Balancer, Vip } from '../../../../protocol/topology.ts'
import { balancersOf } from '../../../cluster/api-route.ts'
import { findVips } from '../../../cluster/balancers.ts'
import { containersOf, staticPodSettles } from '../../../cluster/running-pods.ts'
import { serviceRuns } from '../../../cluster/running-service.ts'
import { changedSince } from '../../../cluster/stale-credentials.ts'
import { findStaticPod } from '../../../cluster/static-pods.ts'
import type { Host } from '../../../host/host.ts'
import { showUnit } from '../../../host/systemd.ts'
import type { Plan } from '../../module.ts'
import { writeLedger, type Ledger } from './ledger.ts'

/** Each program once. A VIP comes last, since it may be given up while the balancer behind it is down. */
export function balancersAndVips(host: Host): (Balancer | Vip)[] {
  const all = [...balancersOf(host), ...findVips(host)]
  return all.filter((each) => each === all.find(({ name, runs }) => name === each.name && runs === each.runs))
}

/** Makes those whose settings this move has changed read them. `moved` says that the host has a new address. */
export async function reloadBalancers(
  host: Host,
  ledger: Ledger,
  moved: boolean,
): Promise<Required<Pick<Plan, 'changes' | 'waits' | 'warnings'>>> {
  const plan: Awaited<ReturnType<typeof reloadBalancers>> = { changes: [], waits: [], warnings: [] }
  const reloaded = { ...ledger.reloaded }
  for (const { program, runs, name, sources } of balancersAndVips(host)) {
    const mapped = sources.filter((path) => ledger.files[host.files.realpath(path)])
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
  if (plan.changes.some(({ kind }) => kind === 'unit')) plan.changes.push(...writeLedger(host, { ...ledger, reloaded }))
  return plan
}

/** kubelet sees to a changed manifest, but not to a file that the pod mounts. */
async function podRestart(host: Host, component: string, mapped: string[]): Promise<Change[]> {
  const pod = findStaticPod(host, component)!
  const [newest] = await containersOf(host, pod)
  const settings = mapped.filter((path) => path !== pod.path)
  const stale = newest && changedSince(host, settings, newest.started)
  return stale ? [{ kind: 'restart-pod', component, why: `it ${stale}` }] : []
}
