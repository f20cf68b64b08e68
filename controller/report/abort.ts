import type { RunEvent } from '../events.ts'
import { leftoverLines } from './recap.ts'
import { bold, indent, styled, table, type Line } from './text.ts'

export function abortLines({ run, stopped, cleared, left }: Extract<RunEvent, { type: 'aborted' }>): Line[] {
  const rows = indent(table(cleared.map(({ host, what }) => [bold(host), what])))
  const verdict: Line =
    left.length > 0
      ? [styled('red', '✗ Not finished'), `: run \`nodemend abort ${run}\` again later`]
      : [styled('green', stopped ? '✓ Stopped' : '✓ Not running'), `: nothing of run ${run} is left behind`]
  const lists = [...(rows.length > 0 ? [[bold('Cleared')], ...rows] : []), ...leftoverLines(left)]
  return [...lists, ...(lists.length > 0 ? [[]] : []), verdict]
}
