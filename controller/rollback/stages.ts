import { groupBy } from '#lib/data.ts'
import type { ChangeReport } from '#protocol/change.ts'
import type { Settling, UndoPlan, UndoStep } from '#protocol/messages.ts'
import type { AgentClient } from '../agents/client.ts'
import { useOf, type PastBatch, type PastRun } from './batches.ts'

// The order of a rollback, worked out from the hosts' plans and the run's batches.

const RESTARTS = 'Restart what the run restarted, and wait for it'

/** A host's journal, and what it would take to undo. */
export interface HostJournal {
  host: string
  client: AgentClient
  plan: UndoPlan
}

/** One task undone on one host, or the restarts and waits that follow. */
export type UndoAction = { journal: HostJournal; name: string; changes: ChangeReport[] } & (
  { keys: string[] } | { settling: Settling }
)

/** What is done behind one set of a batch's gates, drains and waits. The moves of a round may run at once. */
export interface Stage {
  batch: PastBatch
  /** The hosts that are worked on. None if only the batch's waits are left. */
  hosts: string[]
  rounds: UndoAction[][]
}

/** A host's share of a batch. */
interface Share extends Pick<UndoPlan, 'steps' | 'replays'> {
  journal: HostJournal
}

/**
 * The batches from the last to the first. A restart may depend on what an earlier play wrote, so such restarts wait until
 * all is restored, and then come in the run's own order.
 */
export function stagesOf(hostJournals: HostJournal[], past: PastRun): Stage[] {
  const sharesByBatch = shareOut(hostJournals, past)
  const [restores, restarts]: [Stage[], Stage[]] = [[], []]
  let firstPlay: number | undefined
  let touchedCluster = false
  for (const batch of past.batches) {
    const all = sharesByBatch.get(batch) ?? []
    if (needsOnlyGuards(batch, all, past)) restores.push({ batch, hosts: [], rounds: [] })
    for (const shares of inGroupsOf(batch.width, all)) {
      const steps = shares.flatMap((share) => share.steps)
      const later = steps.length === 0 || touchedCluster || (firstPlay ?? batch.play) < batch.play
      // A drained node has to work again before it gets pods, so it is restarted now in any case.
      const now = !later || batch.guards.some((guard) => useOf(guard).drainsUntil)
      const due = shares.filter(({ replays }) => replays.length > 0).map((share) => ({ ...share, steps: [] }))
      if (later && due.length > 0) restarts.push(stageOf(withoutUndoing(batch), due, false))
      if (steps.length === 0) continue
      restores.push(stageOf(batch, now ? shares : shares.map((share) => ({ ...share, replays: [] })), later))
      firstPlay ??= batch.play
      touchedCluster ||= steps.some(({ changes }) => changes.some(({ kind }) => /^(?:api|etcd)-/.test(kind)))
    }
  }
  const isLast = ({ batch }: Stage) => batch.guards.some((guard) => useOf(guard).undoes === 'last')
  restores.reverse()
  return [...restores.filter((stage) => !isLast(stage)), ...restarts, ...restores.filter(isLast)]
}

function withoutUndoing(batch: PastBatch): PastBatch {
  return { ...batch, guards: batch.guards.filter((guard) => !useOf(guard).undoes) }
}

/** The journals have nothing to undo, but a wait is still due, or a task that undoes itself. */
function needsOnlyGuards({ id, guards }: PastBatch, shares: Share[], { unverified, undone }: PastRun): boolean {
  if (shares.length === 0 && unverified.has(id)) return true
  const undoesItself = !undone.has(id) && guards.some((guard) => useOf(guard).undoes)
  return undoesItself && shares.every(({ steps }) => steps.length === 0)
}

function shareOut(hostJournals: HostJournal[], { batchOf }: PastRun): Map<PastBatch, Share[]> {
  const shares = new Map<PastBatch, Share[]>()
  for (const journal of hostJournals) {
    const own = new Map<PastBatch, Share>()
    for (const list of ['steps', 'replays'] as const) {
      for (const step of journal.plan[list]) {
        const batch = batchOf(step.order)
        if (!own.has(batch)) own.set(batch, { journal, steps: [], replays: [] })
        own.get(batch)![list].push(step)
      }
    }
    for (const [batch, share] of own) if (!shares.get(batch)?.push(share)) shares.set(batch, [share])
  }
  return shares
}

/** In the order in which the run came to them. */
function inGroupsOf(width: number, shares: Share[]): Share[][] {
  if (width >= shares.length) return shares.length > 0 ? [shares] : []
  const began = ({ steps, replays }: Share) => (steps.at(-1) ?? replays[0])!.order
  const sorted = shares.toSorted((a, b) => began(a) - began(b))
  return Array.from({ length: Math.ceil(sorted.length / width) }, (_, index) =>
    sorted.slice(index * width, (index + 1) * width),
  )
}

/** A control plane is alone in its round, and settles before another is touched. */
function stageOf(batch: PastBatch, given: Share[], again: boolean): Stage {
  const shares = given.filter(({ steps, replays }) => steps.length + replays.length > 0)
  const isPlane = ({ journal }: { journal: HostJournal }) => journal.plan.controlPlane
  const unsettled = new Map<HostJournal, string[]>(shares.map(({ journal }) => [journal, []]))
  const settle = (journal: HostJournal, replays: UndoStep[] = []): UndoAction => {
    const changes = new Map(replays.flatMap((step) => step.changes).map((change) => [change.summary, change]))
    const settling = { keys: unsettled.get(journal)!.splice(0), replay: replays.map(({ key }) => key), again }
    return { journal, name: RESTARTS, changes: [...changes.values()], settling }
  }
  const tasks = shares.flatMap(tasksOf).sort((a, b) => b.order - a.order)
  const rounds: UndoAction[][] = []
  let busy: HostJournal | undefined
  for (const now of groupBy(tasks, ({ order }) => String(order))) {
    const others = now.filter((task) => !isPlane(task))
    for (const round of [...(others.length > 0 ? [others] : []), ...now.filter(isPlane).map((task) => [task])]) {
      const plane = round.find(isPlane)?.journal
      if (plane && busy && busy !== plane) rounds.push([settle(busy)])
      busy = plane ?? busy
      rounds.push(round)
      for (const { journal, keys } of round) unsettled.get(journal)!.push(...keys)
    }
  }
  // Its own restart may be what it needs in order to settle, and no other control plane has been touched since.
  const planes = shares.filter(isPlane).sort((a, b) => Number(b.journal === busy) - Number(a.journal === busy))
  for (const { journal, replays } of planes)
    if (journal === busy || replays.length > 0) rounds.push([settle(journal, replays)])
  const workers = shares.filter((share) => !isPlane(share)).map(({ journal, replays }) => settle(journal, replays))
  return {
    batch,
    hosts: shares.map(({ journal }) => journal.host),
    rounds: workers.length > 0 ? [...rounds, workers] : rounds,
  }
}

function tasksOf({ journal, steps }: Share) {
  return groupBy(steps, ({ order }) => String(order)).map((own) => ({
    journal,
    order: own[0]!.order,
    name: `Undo: ${own[0]!.name}`,
    keys: own.map(({ key }) => key),
    changes: own.flatMap(({ changes }) => changes),
  }))
}
