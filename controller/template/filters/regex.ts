import { compilePythonRegex, expandPythonReplacement } from '#lib/python-regex.ts'
import { oneOf, takesMany } from '../values/call.ts'
import { checkCharacters, failed, spend } from '../values/limits.ts'
import { toText } from '../values/text.ts'
import { asInteger, asString, truthy } from '../values/types.ts'
import { tuple, type Builtins } from '../values/values.ts'
import { onText } from './strings.ts'

const MOST_CACHED = 1000
const SPECIAL = { python: /[()[\]{}?*+\-|^$\\.&~# \t\n\r\v\f]/g, posix_basic: /[\].[^$*\\]/g }

const compiled = new Map<string, RegExp>()

export const regexFilters: Builtins = {
  regex_escape: onText('re_type?', (text, type = 'python') => text.replace(oneOf(SPECIAL, type, '`re_type`'), '\\$&')),
  regex_findall: onText('regex multiline? ignorecase?', (text, pattern, multiline, ignoreCase) =>
    Array.from(text.matchAll(regexFor(pattern, ignoreCase, multiline)), ([whole, ...groups]) =>
      groups.length > 1 ? tuple(groups.map((group) => group ?? '')) : groups.length === 1 ? (groups[0] ?? '') : whole,
    ),
  ),
  regex_replace: onText('pattern? replacement? ignorecase? multiline? count? mandatory_count?', replace),
  regex_search: takesMany('ignorecase? multiline?', ([value, pattern, ...groups], ignoreCase, multiline) => {
    const [match] = toText(value).matchAll(regexFor(pattern, ignoreCase, multiline))
    if (!match) return null
    return groups.length === 0 ? match[0] : groups.map((reference) => groupOf(match, asString(reference)))
  }),
}

/** A global expression. It is shared, so use it only with `matchAll` and `search`, which keep no state in it. */
export function regexFor(pattern: unknown, ignoreCase: unknown, multiline: unknown): RegExp {
  const options = { ignoreCase: truthy(ignoreCase), multiline: truthy(multiline), global: true }
  const key = `${Number(options.ignoreCase)}${Number(options.multiline)}${asString(pattern)}`
  if (compiled.size >= MOST_CACHED) compiled.clear()
  if (!compiled.has(key)) compiled.set(key, compilePythonRegex(asString(pattern), options))
  return compiled.get(key)!
}

function replace(text: string, ...args: unknown[]): string {
  const [pattern = '', replacement = '', ignoreCase, multiline, most = 0, required = 0] = args
  let [result, end, count] = ['', 0, 0]
  for (const match of text.matchAll(regexFor(pattern, ignoreCase, multiline))) {
    const piece = text.slice(end, match.index) + expandPythonReplacement(asString(replacement), match)
    spend(1 + (checkCharacters(piece.length) >> 3))
    result += piece
    end = match.index + match[0].length
    if (++count === asInteger(most)) break
  }
  if (truthy(required) && count !== asInteger(required))
    throw failed(`The pattern should match ${toText(required)} times, but matches ${count} times.`)
  return result + text.slice(end)
}

function groupOf(match: RegExpExecArray, reference: string): string | null {
  const [, number, name] = /^\\(?:(\d+)|g<(\w+)>)$/.exec(reference) ?? []
  if (number !== undefined && Number(number) < match.length) return match[Number(number)] ?? null
  if (name !== undefined && match.groups && name in match.groups) return match.groups[name] ?? null
  throw failed(`The pattern has no group \`${reference}\`.`, 'Name a group as \\1 or \\g<name>.')
}
