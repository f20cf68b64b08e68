import { messageOf, type Place } from '../../protocol/errors.ts'
import { inParallel } from './fleet.ts'
import { checkedReports } from './replies.ts'
import { isStopping, isWell, visit, type Frame, type Holding, type HostState, type Run } from './state.ts'

/** What the hosts hold until a block, or a batch, ends: temporary changes and the controller's own locks. */
export function openHoldings(
  run: Run,
  place: Place,
  hosts: HostState[],
): { holdings: Frame['holdings']; release: () => Promise<void> } {
  const all = new Map(
    hosts.map((host): [HostState, Holding] => [host, { id: visit(host, place), links: new Set(), cleanUps: [] }]),
  )
  const release = () => {
    const held = [...all].filter(([, { links, cleanUps }]) => links.size + cleanUps.length > 0)
    return inParallel(held, run.settings.forks, ([host, holding]) => letGo(run, host, holding))
  }
  return { holdings: (host) => all.get(host)!, release }
}

async function letGo(run: Run, host: HostState, holding: Holding): Promise<void> {
  const { id, links, cleanUps } = holding
  const warn = (error: unknown) => {
    const message = `a temporary change is still in place, until the next run on that host: ${messageOf(error)}`
    run.emit({ type: 'warning', host: host.name, message })
  }
  for (const link of links) {
    const changes = await link.request('release', { run: link.header, block: id }).then(checkedReports).catch(warn)
    if (changes?.length) run.emit({ type: 'released', host: host.name, changes })
  }
  links.clear()
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp().catch(warn)
  run.fleet.letGo(holding)
  run.fleet.letGo(host)
  if (isWell(host) && !isStopping(run)) run.checkpoint.endBlock(id)
}
