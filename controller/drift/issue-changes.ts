import { writeStored } from '#lib/stored.ts'
import { keyOf, type DriftReport, type StandingIssue } from '../model/drift.ts'
import { readShaped } from '../store/shaped.ts'
import { TOLD } from './shapes.ts'
import { unlessDamaged, watchPath, type Warn } from './store.ts'

const FORMAT = 1

export interface IssueChanges {
  /** New, or changed again. */
  raised: StandingIssue[]
  resolved: StandingIssue[]
}

/**
 * Calls `tell` if the state is not the one that this audience last heard of. Each audience has its own record, so a change
 * is lost neither to a delivery that fails nor to a check by hand.
 */
export async function announceChanges(
  verdict: DriftReport,
  audience: string,
  tell: (news: IssueChanges) => void | Promise<void>,
  warn: Warn = () => {},
): Promise<void> {
  const path = watchPath(verdict.watch, 'told', `${keyOf(audience)}.json`)
  const read = () => readShaped<{ issues: StandingIssue[] }>(path, FORMAT, TOLD)
  const told = unlessDamaged(path, read, 'Standing issues are told again.', warn)?.issues ?? []
  const digests = new Map(told.map(({ key, digest }) => [key, digest]))
  const standing = new Set(verdict.issues.map(({ key }) => key))
  const raised = verdict.issues.filter(({ key, digest }) => !digests.has(key) || digests.get(key) !== digest)
  const resolved = told.filter(({ key }) => !standing.has(key))
  if (raised.length + resolved.length === 0) return
  await tell({ raised, resolved })
  writeStored(path, FORMAT, { issues: verdict.issues.map(({ changes, news, ...issue }) => issue) })
}
