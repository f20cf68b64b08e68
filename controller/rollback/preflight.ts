import { NodemendError } from '#lib/errors.ts'
import type { UndoPlan } from '#protocol/messages.ts'
import { clientForJournal } from '../run/executor/route.ts'
import type { Run } from '../run/executor/state.ts'
import type { Checkpoint } from '../store/checkpoint.ts'
import { runPath, type RunRecord } from '../store/history.ts'
import type { PastRun } from './batches.ts'
import { runOnHosts } from './on-hosts.ts'
import type { HostJournal } from './stages.ts'

/** A checkpoint that has lost its hosts would make for a rollback that does nothing, and succeeds. */
export function requireHosts({ id, changed }: RunRecord, { touched }: Checkpoint, past: PastRun): void {
  const known = new Set([...touched.values()].map(({ host }) => host))
  if ((known.size > 0 || !changed) && past.changed.every(({ host }) => known.has(host))) return
  const message = `the checkpoint of run ${id} is damaged: it lacks hosts that the run changed`
  const hint = 'Restore that file. What the run replaced is under saved/ in its journal on each host.'
  throw new NodemendError('irreversible', message, { place: { file: runPath(id, 'checkpoint.jsonl') }, hint })
}

/** Asks every host what stands in the way. Gives nothing unless all can be rolled back. */
export async function fetchUndoPlans(
  target: string,
  checkpoint: Checkpoint,
  past: PastRun,
  run: Run,
): Promise<HostJournal[] | undefined> {
  const journals = [...checkpoint.touched.values()].map((each) => ({ ...each, client: clientForJournal(run, each) }))
  const plans = new Map<object, UndoPlan>()
  const isSound = await runOnHosts('Check that nothing has changed since', journals, run, async (journal) => {
    const { client, host } = journal
    const request = { run: client.header, target, unchanged: checkpoint.unchanged, diff: run.settings.diff }
    const plan = await client.request('undo-plan', { ...request, lock: !run.settings.check })
    plans.set(journal, plan)
    if (!run.settings.check) run.used.set(client, host)
    const [first] = plan.refusals
    if (first) throw new NodemendError(first.code, plan.refusals.map(({ message }) => message).join('\n'), first)
    return []
  })
  if (!isSound) return undefined

  const hostJournals = journals.map((journal) => ({ ...journal, plan: plans.get(journal)! }))
  const lacking = hostsThatLackSteps(hostJournals, checkpoint, past)
  if (lacking.length === 0) return hostJournals
  await runOnHosts('Check that the journals are whole', lacking, run, async ({ isEmpty }) => {
    const fault = isEmpty
      ? 'the host no longer has the journal of that run'
      : "the host's journal lacks changes that the run made"
    throw new NodemendError('irreversible', `${fault}: runs/${target}/journal.jsonl in its state folder`, {
      hint: 'Nothing was undone. The file is damaged, or retention or `agent uninstall` has removed it.',
    })
  })
  return undefined
}

/** A host has two journals if the run worked there as two users. */
function hostsThatLackSteps(hostJournals: HostJournal[], checkpoint: Checkpoint, past: PastRun) {
  const recorded = new Map<string, Set<string>>()
  for (const { host, plan } of hostJournals)
    recorded.set(host, new Set([...(recorded.get(host) ?? []), ...plan.recorded]))
  const hosts = new Set(past.changed.filter(({ host, key }) => !recorded.get(host)?.has(key)).map(({ host }) => host))
  // Without a batch log, the checkpoint only tells where something was changed.
  for (const { on, reply } of past.batches.length > 1 ? [] : checkpoint.recorded)
    if (on && reply.result?.changed && reply.changes?.length && recorded.get(on)?.size === 0) hosts.add(on)
  return [...hosts].map((host) => ({ host, isEmpty: !recorded.get(host)?.size }))
}
