import { groupBy, unique } from '#lib/data.ts'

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

/** For a line of evidence that is part of a diff. */
export function diffTone(line: string): 'green' | 'red' | undefined {
  return line.startsWith('+ ') ? 'green' : line.startsWith('- ') ? 'red' : undefined
}
