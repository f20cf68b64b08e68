import { structuredPatch } from 'diff'
import type { ChangeReport } from '../../protocol/change.ts'
import { sha256 } from '../../protocol/data.ts'
import { dim, indent, styled, type Line, type Style } from './text.ts'

/** Past this many differing lines, finding the shortest diff would stall the run. */
const LONGEST_EDIT = 2000

const LINE_STYLES: Record<string, Style> = { '+': 'green', '-': 'red', '\\': 'dim' }

/** Where each diff has been printed, by its hash: under which host, or in the plan. */
export type ShownDiffs = Map<string, string>

export function changeLines(changes: ChangeReport[], host: string, shown: ShownDiffs = new Map()): Line[] {
  return changes.flatMap((change) => {
    const summary = summaryLine(change)
    if (!change.diff) return [summary]
    const hash = hashOf(change)
    const earlier = shown.get(hash)
    if (earlier !== undefined) return [[...summary, dim(`  (same diff as ${earlier})`)]]
    shown.set(hash, host)
    return [summary, ...indent(diffLines(change.diff))]
  })
}

export function shownInPlan(changes: ChangeReport[]): ShownDiffs {
  return new Map(changes.filter(({ diff }) => diff).map((change) => [hashOf(change), 'in the plan']))
}

function hashOf({ diff }: ChangeReport): string {
  return sha256(JSON.stringify(diff))
}

function summaryLine({ summary, why, temporary, irreversible }: ChangeReport): Line {
  return [
    summary,
    ...(why ? [dim(`: ${why}`)] : []),
    ...(temporary ? [styled('cyan', '  [temporary]')] : []),
    ...(irreversible ? [styled('magenta', '  [irreversible]')] : []),
  ]
}

export function diffLines({ label, before, after }: NonNullable<ChangeReport['diff']>): Line[] {
  const patch = structuredPatch('', '', before, after, '', '', { context: 3, maxEditLength: LONGEST_EDIT })
  if (!patch) return [[dim(`(no diff: more than ${LONGEST_EDIT} lines differ)`)]]
  const hunks = patch.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }): Line[] => [
    [styled('cyan', `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`)],
    ...lines.map((line) => [LINE_STYLES[line[0]!] ? styled(LINE_STYLES[line[0]!]!, line) : line]),
  ])
  return hunks.length > 0 ? [[dim(`--- ${label}`)], [dim(`+++ ${label}`)], ...hunks] : []
}

/** An empty range is named by the line before it. */
function range(start: number, length: number): string {
  return `${length === 0 ? start - 1 : start},${length}`
}
