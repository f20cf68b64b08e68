import { structuredPatch } from 'diff'
import { sha256 } from '#lib/data.ts'
import type { ChangeReport } from '#protocol/change.ts'
import { dim, indent, styled, type Line, type Style } from './text.ts'

/** Past this many differing lines, finding the shortest diff would stall the run. */
const LONGEST_EDIT = 2000

const LINE_STYLES: Record<string, Style> = { '+': 'green', '-': 'red', '\\': 'dim' }

/** Where each diff has been printed, by its hash: under which host, or in the plan. */
export type ShownDiffs = Map<string, string>

type Diff = NonNullable<ChangeReport['diff']>

/** Many hosts have the very same file, which is compared only once. */
const hashes = new Map<string, string>()

/** `othersWith` names the other hosts that have a diff, where that is known beforehand. */
export function changeLines(
  changes: ChangeReport[],
  host: string,
  shown: ShownDiffs,
  othersWith?: (hash: string) => string[],
): Line[] {
  return changes.flatMap((change) => {
    const summary = summaryLine(change)
    if (!change.diff) return [summary]
    const hash = hashOf(change.diff)
    const earlier = shown.get(hash)
    if (earlier !== undefined) return [[...summary, dim(`  (same diff as ${earlier})`)]]
    shown.set(hash, host)
    const others = othersWith?.(hash) ?? []
    const note = others.length > 0 ? [dim(`  (the same on ${others.join(', ')})`)] : []
    return [[...summary, ...note], ...indent(diffLines(change.diff))]
  })
}

export function shownInPlan(changes: ChangeReport[]): ShownDiffs {
  return new Map(changes.flatMap(({ diff }) => (diff ? [[hashOf(diff), 'in the plan']] : [])))
}

/** Of the lines that are printed, since two hosts' files may differ elsewhere, as in their own addresses. */
export function hashOf(diff: Diff): string {
  const whole = sha256(JSON.stringify(diff))
  if (!hashes.has(whole)) {
    const hunks = hunksOf(diff)?.map(({ lines }) => lines)
    hashes.set(whole, hunks ? sha256(JSON.stringify([diff.label, hunks])) : whole)
  }
  return hashes.get(whole)!
}

function summaryLine({ summary, why, temporary, irreversible }: ChangeReport): Line {
  return [
    summary,
    ...(why ? [dim(`: ${why}`)] : []),
    ...(temporary ? [styled('cyan', '  [temporary]')] : []),
    ...(irreversible ? [styled('magenta', '  [irreversible]')] : []),
  ]
}

function hunksOf({ before, after }: Diff) {
  return structuredPatch('', '', before, after, '', '', { context: 3, maxEditLength: LONGEST_EDIT })?.hunks
}

export function diffLines(diff: Diff): Line[] {
  const found = hunksOf(diff)
  if (!found) return [[dim(`(no diff: more than ${LONGEST_EDIT} lines differ)`)]]
  const hunks = found.flatMap(({ oldStart, oldLines, newStart, newLines, lines }): Line[] => [
    [styled('cyan', `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`)],
    ...lines.map((line) => [LINE_STYLES[line[0]!] ? styled(LINE_STYLES[line[0]!]!, line) : line]),
  ])
  return hunks.length > 0 ? [[dim(`--- ${diff.label}`)], [dim(`+++ ${diff.label}`)], ...hunks] : []
}

/** An empty range is named by the line before it. */
function range(start: number, length: number): string {
  return `${length === 0 ? start - 1 : start},${length}`
}
