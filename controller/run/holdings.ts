import { messageOf, type Place } from '../../protocol/errors.ts'
import { describeTemporary } from '../../protocol/temporary.ts'
import type { Leftover } from '../events.ts'
import { inParallel } from './fleet.ts'
import type { Link } from './link.ts'
import { checkedReports } from './replies.ts'
import { isStopping, isWell, visit, type Frame, type Holding, type HostState, type Run } from './state.ts'

/** What the hosts hold until a block, or a batch, ends: temporary changes and the controller's own locks. */
export function openHoldings(
  run: Run,
  place: Place,
  hosts: HostState[],
): { holdings: Frame['holdings']; release: () => Promise<void> } {
  const all = new Map(
    hosts.map((host): [HostState, Holding] => [host, { id: visit(host, place), links: new Map(), cleanUps: [] }]),
  )
  const release = () => {
    const held = [...all].filter(([, { links, cleanUps }]) => links.size + cleanUps.length > 0)
    return inParallel(held, run.settings.forks, ([host, holding]) => letGo(run, host, holding))
  }
  return { holdings: (host) => all.get(host)!, release }
}

export function leftBehind(run: Run, finished: Set<Link>): Leftover[] | undefined {
  const left = [...run.left.values()].filter(({ link }) => !link || !finished.has(link))
  return left.length > 0 ? left.map(({ host, what }) => ({ host, what })) : undefined
}

async function letGo(run: Run, host: HostState, holding: Holding): Promise<void> {
  const { id, links, cleanUps } = holding
  const warn = (error: unknown) => {
    const message = `a temporary change could not be undone: ${messageOf(error)}`
    run.emit({ type: 'warning', host: host.name, message })
  }
  for (const [link, temporaries] of links) {
    try {
      const changes = checkedReports(
        await link.request('release', { run: link.header, block: id }, { despiteStop: true }),
      )
      if (changes.length > 0) run.emit({ type: 'released', host: host.name, changes })
    } catch (error) {
      warn(error)
      if (temporaries.length === 0) continue
      const what = `${temporaries.map(describeTemporary).join(', ')}, until \`nodemend abort ${run.id}\` or the next run there`
      run.left.set(temporaries, { host: link.target.name, what, link })
    }
  }
  links.clear()
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp().catch(warn)
  run.fleet.letGo(holding)
  run.fleet.letGo(host)
  if (isWell(host) && !isStopping(run)) run.checkpoint.endBlock(id)
}
