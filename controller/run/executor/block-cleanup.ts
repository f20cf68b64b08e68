import { messageOf, type Place } from '#lib/errors.ts'
import { inParallel } from '#lib/parallel.ts'
import { describeTemporary } from '#protocol/temporary.ts'
import type { AgentClient } from '../../agents/client.ts'
import type { Leftover } from '../../model/events.ts'
import { isActive, isStopping, visit } from './state.ts'
import type { Batch, BlockCleanup, BlockContext, HostState, Run } from './state.ts'

/** What is undone on each host when a block, or a batch, ends: temporary changes and the controller's own locks. */
export function openCleanups(run: Run, place: Place, hosts: HostState[]) {
  const all = new Map(
    hosts.map((host): [HostState, BlockCleanup] => [
      host,
      { id: visit(host, place), clients: new Map(), cleanUps: [] },
    ]),
  )
  const release = () => {
    const held = [...all].filter(([, { clients, cleanUps }]) => clients.size + cleanUps.length > 0)
    return inParallel(held, run.settings.forks, ([host, cleanup]) => cleanUpHost(run, host, cleanup))
  }
  return { cleanupOf: (host: HostState) => all.get(host)!, release }
}

/** Does a batch's work outside any written block, and cleans up after it. */
export function withTopBlock<T>(batch: Batch, place: Place, work: (block: BlockContext) => Promise<T>): Promise<T> {
  const { cleanupOf, release } = openCleanups(batch.run, place, batch.hosts)
  return work({ run: batch.run, batch, rescuable: false, vars: [], roles: [], cleanupOf }).finally(release)
}

export function leftBehind(run: Run, finished: Set<AgentClient>): Leftover[] | undefined {
  const left = [...run.left.values()].filter(({ client }) => !client || !finished.has(client))
  return left.length > 0 ? left.map(({ host, what }) => ({ host, what })) : undefined
}

async function cleanUpHost(run: Run, host: HostState, cleanup: BlockCleanup): Promise<void> {
  const { id, clients, cleanUps } = cleanup
  const warn = (error: unknown) => {
    const message = `a temporary change could not be undone: ${messageOf(error)}`
    run.emit({ type: 'warning', host: host.name, message })
  }
  for (const [client, temporaries] of clients) {
    try {
      const changes = await client.request('release', { run: client.header, block: id }, { despiteStop: true })
      if (changes.length > 0) run.emit({ type: 'released', host: host.name, changes })
    } catch (error) {
      warn(error)
      if (temporaries.length === 0) continue
      const what = `${temporaries.map(describeTemporary).join(', ')}, until \`nodemend abort ${run.id}\` or the next run there`
      run.left.set(temporaries, { host: client.target.name, what, client })
    }
  }
  clients.clear()
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp().catch(warn)
  run.pool.noteEffect()
  run.pool.release(cleanup)
  run.pool.release(host)
  if (isActive(host) && !isStopping(run)) run.checkpoint.endBlock(id)
}
