import { compilePythonRegex } from '#lib/python-regex.ts'
import type { PlannerArgs } from '#protocol/spec.ts'
import type { assemble } from './spec.ts'

type Args = PlannerArgs<typeof assemble>

const NEWLINE = Buffer.from('\n')

export function chooseFragments(names: string[], { regexp = '', ignore_hidden }: Args): string[] {
  const pattern = compilePythonRegex(regexp)
  return names.filter((name) => pattern.test(name) && !(ignore_hidden && name.startsWith('.'))).sort()
}

/** Each starts on a line of its own. */
export function joinFragments(fragments: Buffer[], delimiter = ''): Buffer {
  const ended = (bytes: Buffer) => (bytes.at(-1) === NEWLINE[0] ? [bytes] : [bytes, NEWLINE])
  const between = delimiter ? ended(Buffer.from(delimiter)) : []
  return Buffer.concat([
    ...fragments.slice(0, -1).flatMap((bytes) => [...ended(bytes), ...between]),
    ...fragments.slice(-1),
  ])
}
