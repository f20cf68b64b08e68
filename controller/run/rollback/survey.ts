import { NodemendError } from '../../../protocol/errors.ts'
import { groupBy } from '../../report/text.ts'
import type { Checkpoint } from '../checkpoint.ts'
import { runPath, type RunRecord } from '../history.ts'
import { checkedUndoPlan } from '../replies.ts'
import { linkToJournal } from '../route.ts'
import type { Run } from '../state.ts'
import type { PastRun } from './batches.ts'
import { together } from './moves.ts'
import type { Subject } from './stages.ts'

/** A checkpoint that has lost its hosts would make for a rollback that does nothing, and succeeds. */
export function requireHosts({ id, changed }: RunRecord, { touched }: Checkpoint, past: PastRun): void {
  const known = new Set([...touched.values()].map(({ host }) => host))
  if ((known.size > 0 || !changed) && past.changed.every(({ host }) => known.has(host))) return
  throw new NodemendError(
    'irreversible',
    `the checkpoint of run ${id} is damaged: it lacks hosts that the run changed`,
    {
      place: { file: runPath(id, 'checkpoint.jsonl') },
      hint: 'Restore that file. What the run replaced is under saved/ in its journal on each host.',
    },
  )
}

/** Asks every host what stands in the way. Gives nothing unless all can be rolled back. */
export async function survey(
  target: string,
  checkpoint: Checkpoint,
  past: PastRun,
  run: Run,
): Promise<Subject[] | undefined> {
  const journals = [...checkpoint.touched.values()].map((touched) => ({
    ...touched,
    link: linkToJournal(run, touched),
  }))
  const plans = new Map<object, Subject['plan']>()
  const isSound = await together('Check that nothing has changed since', journals, run, async (journal) => {
    const { link, host } = journal
    const request = { run: link.header, target, unchanged: checkpoint.unchanged, diff: run.settings.diff }
    const plan = checkedUndoPlan(await link.request('undo-plan', { ...request, lock: !run.settings.check }))
    plans.set(journal, plan)
    if (!run.settings.check) run.used.set(link, host)
    const [first, ...others] = plan.refusals
    if (first) throw new NodemendError(first.code, [first, ...others].map(({ message }) => message).join('\n'), first)
    return []
  })
  if (!isSound) return undefined

  const subjects = journals.map((journal) => ({ host: journal.host, link: journal.link, plan: plans.get(journal)! }))
  const lacking = hostsThatLackSteps(subjects, checkpoint, past)
  if (lacking.length === 0) return subjects
  await together('Check that the journals are whole', lacking, run, async ({ isEmpty }) => {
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
function hostsThatLackSteps(subjects: Subject[], checkpoint: Checkpoint, past: PastRun) {
  const recorded = new Map(
    groupBy(subjects, ({ host }) => host).map((own) => [
      own[0]!.host,
      new Set(own.flatMap(({ plan }) => plan.recorded)),
    ]),
  )
  const hosts = new Set(past.changed.filter(({ host, key }) => !recorded.get(host)?.has(key)).map(({ host }) => host))
  // Without a batch log, the checkpoint only tells where something was changed.
  for (const { on, reply } of past.batches.length > 1 ? [] : checkpoint.recorded)
    if (on && reply.result?.changed && reply.changes?.length && recorded.get(on)?.size === 0) hosts.add(on)
  return [...hosts].map((host) => ({ host, isEmpty: !recorded.get(host)?.size }))
}
