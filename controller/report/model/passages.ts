import { groupBy, unique } from '#lib/data.ts'
import { count } from '#lib/words.ts'

/** Lines that some hosts have in common, to the letter. */
export interface Passage {
  hosts: string[]
  lines: string[]
}

/** A host's lines stay together and in order, equal ones too, since they may be a log or a diff. */
export function passagesOf(texts: { host: string; text?: string }[]): Passage[] {
  const byHost = groupBy(
    texts.filter(({ text }) => text),
    ({ host }) => host,
  ).map((own) => ({ host: own[0]!.host, text: unique(own.map(({ text }) => text)).join('\n') }))
  return groupBy(byHost, ({ text }) => text).map((same) => ({
    hosts: same.map(({ host }) => host),
    lines: same[0]!.text.split(/\r?\n/),
  }))
}

/** No host's lines are cut. After the first passage, those that do not fit in `room` lines are folded. */
export function foldPassages(passages: Passage[], room: number) {
  const open = passages.filter(({ lines }, index) => (room -= lines.length) >= 0 || index === 0)
  const folded = passages.slice(open.length)
  return { open, folded, more: count(folded.flatMap(({ hosts }) => hosts).length, 'more host') }
}

/** For a line of evidence that is part of a diff. */
export function diffTone(line: string): 'green' | 'red' | undefined {
  return line.startsWith('+ ') ? 'green' : line.startsWith('- ') ? 'red' : undefined
}
