// What a damaged YAML mapping still says.
import { loadAll, YAMLException } from 'js-yaml'
import { isDict, orUndefined } from '#lib/data.ts'

/** Why it does not parse, to follow its file's name. The exception's own message quotes the text. */
export function yamlFault(text: string): string | undefined {
  try {
    const [document] = loadAll(text, { json: true }).filter((each) => each !== null)
    return isDict(document) ? undefined : document === undefined ? ' is empty' : ' holds no mapping'
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error
    if (!/[^\s\0]/.test(text)) return ' holds only zero bytes'
    return `${error.mark ? `, line ${error.mark.line + 1}, column ${error.mark.column + 1}` : ''}: ${error.reason}`
  }
}

/** The text without the lines that keep it from parsing, their numbers, and the top-level keys that they may belong to. */
export function salvageYaml(text: string): { text: string; dropped: number[]; suspects: string[] } {
  const parses = (some: string) =>
    orUndefined(() => loadAll(some, { json: true }).every((each) => each === null || isDict(each)))
  const salvage = { text: '', dropped: [] as number[], suspects: [] as string[] }
  let [number, lastKey] = [0, '']
  for (const block of text.split(/^(?=[^\s#-])/m)) {
    const isWhole = parses(block)
    const key = keyOf(block)
    let kept = ''
    for (const line of block.match(/.*\r?\n|.+/g) ?? []) {
      number++
      // What is below a key that is left out would join the block before it.
      if (isWhole || ((kept || !/^\s+[^\s#]/.test(line)) && parses(kept + line))) kept += line
      else {
        salvage.dropped.push(number)
        salvage.suspects.push(keyOf(line) ?? '')
      }
    }
    // A line that has lost its indentation cuts the block before it short.
    if (!isWhole) salvage.suspects.push(lastKey, key ?? '')
    salvage.text += kept
    lastKey = key ?? lastKey
  }
  return salvage
}

function keyOf(line: string): string | undefined {
  return /^\s*["']?([\w-]+)/.exec(line)?.[1]
}
