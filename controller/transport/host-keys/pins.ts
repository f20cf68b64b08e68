import { isDict, oncePerKey, parseJson, sha256, type Dict } from '#lib/data.ts'
import { NodemendError } from '#lib/errors.ts'
import { statePath } from '../../model/paths.ts'
import { lineAppender, readIfPresent } from '../config/local-files.ts'
import type { HostKey } from './known-hosts.ts'

const FORMAT = 1

/** The verified key of each inventory name. One line is appended for each change, and a name's last line counts. */
export const readPins = oncePerKey((scope) => {
  const file = statePath('host-keys', `${sha256(scope).slice(0, 16)}.jsonl`)
  const content = readIfPresent(file) ?? ''
  const append = lineAppender(file, content)
  const keys = new Map<string, HostKey>()
  for (const { format, name, key } of content.split('\n').map(parseLine)) {
    if (Number(format) > FORMAT) {
      throw new NodemendError('newer-format', `${file} was written by a newer nodemend.`, { hint: 'Upgrade nodemend.' })
    }
    if (typeof name === 'string' && typeof key === 'string') keys.set(name, key)
  }
  return {
    file,
    get: (name: string) => keys.get(name),
    set(name: string, key: HostKey): void {
      if (keys.get(name) === key) return
      keys.set(name, key)
      append(JSON.stringify({ format: FORMAT, name, key }))
    },
  }
})

/** A line that a crash cut short holds nothing. */
function parseLine(line: string): Dict {
  const record = parseJson(line)
  return isDict(record) ? record : {}
}
