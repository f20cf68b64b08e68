import { messageOf, NodemendError } from '#lib/errors.ts'
import { compileGlob } from '#lib/glob.ts'
import { compilePythonRegex } from '#lib/python-regex.ts'
import { readTextFile } from './text.ts'
import { parseAddress } from './host-names.ts'

const SUBSCRIPT = /^(.+)\[(?:(-?\d+)|(\d+)[:-](\d*))\]$/

/** What a pattern is matched against. */
export interface Names {
  hosts: ReadonlyMap<string, unknown>
  groups: ReadonlyMap<string, unknown>
  hostsOf(group: string): string[]
  /** The host that `localhost` or a loopback address stands for. */
  localhostFor(name: string): string | undefined
}

/** Wherever they stand, plain terms add hosts first, then `&` terms narrow them, and last `!` terms take some away. */
export function selectHosts(names: Names, terms: string[]): string[] {
  if (terms.length === 0) return []
  const plain = terms.filter((term) => !/^[&!]/.test(term))
  const added = plain.flatMap((term) => (names.hosts.has(term) ? [term] : matchTerm(names, term)))
  let hosts = [...new Set(plain.length > 0 ? added : names.hostsOf('all'))]
  for (const term of terms.filter((term) => term.startsWith('&'))) {
    const allowed = new Set(matchTerm(names, term.slice(1)))
    hosts = hosts.filter((host) => allowed.has(host))
  }
  const excluded = new Set(terms.flatMap((term) => (term.startsWith('!') ? matchTerm(names, term.slice(1)) : [])))
  return hosts.filter((host) => !excluded.has(host))
}

/** Commas separate terms. Without any, colons and spaces do, except in an IPv6 address or between brackets. */
export function splitPattern(pattern: string | string[]): string[] {
  return [pattern]
    .flat()
    .flatMap((text) => (text.includes(',') || parseAddress(text) ? text.split(',') : splitAtColons(text)))
    .flatMap((term) => (term.trim().startsWith('@') ? readTextFile(term.trim().slice(1)).split(/[\r\n]/) : [term]))
    .map((term) => term.trim())
    .filter((term) => term !== '')
}

function splitAtColons(text: string): string[] {
  // Split, `!2001:db8::1` would exclude nothing, and `@my hosts` would name the wrong file.
  if (text.startsWith('@') || (/^[&!].*:.*:/.test(text) && parseAddress(text.slice(1)))) return [text]
  return text.match(/(?:\[[^\]]*\]|[^\s:])+/g) ?? []
}

/** The one host or group that a term spells out, unless it is a glob or a regular expression. */
export function literalNameOf(term: string): string | undefined {
  const body = term.replace(/^[&!]/, '')
  const name = SUBSCRIPT.exec(body)?.[1] ?? body
  return isLiteral(name) ? name : undefined
}

function matchTerm(names: Names, term: string): string[] {
  if (term === '') throw malformed('A `!` or `&` stands alone in the host pattern.', 'Put a name right after it.')
  const [, name, index, first, last] = (term.startsWith('~') ? null : SUBSCRIPT.exec(term)) ?? []
  if (name === undefined) return matchName(names, term)
  const hosts = matchName(names, name)
  if (hosts.length === 0) return []
  // Both ends count.
  if (index === undefined && last !== '0') return hosts.slice(Number(first), last ? Number(last) + 1 : undefined)
  const host = hosts.at(Number(index ?? first))
  if (host !== undefined) return [host]
  throw malformed(`\`${term}\` is past the end of \`${name}\`.`, `Use a position from 0 to ${hosts.length - 1}.`)
}

function matchName(names: Names, name: string): string[] {
  const expression = isLiteral(name) ? undefined : compile(name)
  const matching = (known: ReadonlyMap<string, unknown>) =>
    expression ? [...known.keys()].filter((key) => key.search(expression) === 0) : known.has(name) ? [name] : []
  const groups = matching(names.groups)
  const hosts = groups.length === 0 || expression || name.includes('.') ? matching(names.hosts) : []
  const found = [...groups.flatMap((group) => names.hostsOf(group)), ...hosts]
  const localhost = found.length === 0 ? names.localhostFor(name) : undefined
  return localhost === undefined ? found : [localhost]
}

function isLiteral(name: string): boolean {
  return !/^~|[*?[]/.test(name)
}

function compile(name: string): RegExp {
  try {
    return name.startsWith('~') ? compilePythonRegex(name.slice(1)) : compileGlob(name)
  } catch (error) {
    throw malformed(`The host pattern \`${name}\` is malformed: ${messageOf(error)}`, 'Correct the pattern.')
  }
}

function malformed(message: string, hint: string): NodemendError {
  return new NodemendError('no-hosts', message, { hint })
}
