// Tells the operator what the backup is, and what going back to it costs.
import type { ActionContext } from '#controller/run/executor/action.ts'
import { isError } from '#lib/errors.ts'
import { compareMarks, type KindChanges } from '#lib/etcd/object-marks.ts'
import type { SnapshotFacts } from '#lib/etcd/snapshot-facts.ts'
import { span } from '#lib/words.ts'
import { markEtcdObjects } from '../read-etcd-host/spec.ts'
import { byFreshness, lookAt, type MemberOn } from '../survey.ts'

const HEADINGS = {
  created: 'Created since, and lost',
  changed: 'Changed since, and set back',
  deleted: 'Deleted since, and brought back',
}

/** From the freshest member whose data can be read. */
export async function countLosses(facts: SnapshotFacts, members: MemberOn[], context: ActionContext) {
  for (const { host, answers } of byFreshness(members.filter(({ data }) => data && !data.isEmpty))) {
    try {
      return compareMarks(facts.marks, (await lookAt(context, host, markEtcdObjects, { answers })).result.marks)
    } catch (error) {
      if (!isError(error, 'task-failed', 'api-error')) throw error
    }
  }
  return undefined
}

export function describeBackup(place: string, taken: number | undefined, revision: number): string {
  if (!taken) return `${place} has revision ${revision}. Nothing in it tells its age.`
  const [time, age] = [new Date(taken).toISOString().slice(0, 19).replace('T', ' '), Date.now() - taken]
  return `${place} is ${age < 60_000 ? 'less than a minute' : span(age)} old: from ${time} UTC, at revision ${revision}.`
}

export function describeLosses(lost: KindChanges[] | undefined): string[] {
  if (!lost) return ["The cluster's present data cannot be read, so it is not known what will be lost."]
  if (lost.length === 0) return ['No object has changed since.']
  return (['created', 'changed', 'deleted'] as const).flatMap((how) => {
    const kinds = lost.filter((each) => each[how] > 0).sort((a, b) => b[how] - a[how])
    return kinds.length > 0 ? `${HEADINGS[how]}: ${kinds.map((each) => `${each.kind} ${each[how]}`).join(', ')}.` : []
  })
}
