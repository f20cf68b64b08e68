import { isIPv6 } from 'node:net'
import { invalidInventory } from '#lib/errors.ts'

const MOST_HOSTS_IN_A_RANGE = 100_000
const LETTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ'
const RANGE = /\[(?:[a-z]:[a-z]|\d+:\d+)(?::\d+)?\]/gi
const LABEL = /^[\p{L}\p{N}_][\p{L}\p{N}_-]*(?<![_-])$/u

/** `web[01:03]:2222` gives three names and a port. */
export function expandHostEntry(entry: string): { names: string[]; port?: number } {
  const { host, port } = parseAddress(entry) ?? { host: entry }
  if (port !== undefined && (port < 1 || port > 65_535)) {
    throw invalidInventory(`${port} is not a port.`, 'Use a number from 1 to 65535.')
  }
  const names = expandRanges(host)
  const name = names[0]!
  if (name === '' || /[\s\p{C}=\]]/u.test(name) || name.endsWith(':') !== (name.endsWith('::') && isIPv6(name))) {
    const hint = name.includes('=')
      ? 'Start the line with a host, or move the variable to a [group:vars] section.'
      : 'Write NAME, NAME:PORT or [IPV6]:PORT, without spaces or invisible characters.'
    throw invalidInventory('This is not a host name.', hint)
  }
  return { names, port }
}

/** A host name or an IP address, with ranges and a port if it has them. Anything else gives undefined. */
export function parseAddress(text: string): { host: string; port?: number } | undefined {
  const [, host = text, port] = /^\[(.+)\]:(\d+)$/.exec(text) ?? /^((?:[^:[\]]|\[[^\]]*\])*):(\d+)$/.exec(text) ?? []
  const labels = host.replace(RANGE, '0').split('.')
  const isValid = labels.every((label) => LABEL.test(label)) || isIPv6(host.replace(/\[\w+:\w+(?::\d+)?\]/g, '0'))
  return isValid ? { host, port: port === undefined ? undefined : Number(port) } : undefined
}

function expandRanges(pattern: string): string[] {
  let names = ['']
  for (const [index, part] of pattern.split(/\[([^[\]]*)\]/).entries()) {
    if (part.includes('[')) throw invalidInventory('A [ is never closed.', 'Write [group], or a range like web[1:3].')
    const endings = index % 2 === 0 ? [part] : valuesOf(part, MOST_HOSTS_IN_A_RANGE / names.length)
    names = names.flatMap((name) => endings.map((ending) => name + ending))
  }
  return names
}

function valuesOf(range: string, room: number): string[] {
  const refuse = (problem: string, hint: string) => invalidInventory(`The range [${range}] ${problem}.`, hint)
  const match = /^(\d*):(\d+)(?::(0*[1-9]\d*))?$/.exec(range) ?? /^([a-z]):([a-z])(?::(0*[1-9]\d*))?$/i.exec(range)
  if (!match) throw refuse('is malformed', 'Write [1:9], [01:20:2] or [a:f]. IPv6 has brackets only before a port.')
  const [, begin = '', end = '', step = '1'] = match
  const isAlphabetic = LETTERS.includes(end)
  const [first = 0, last = 0] = [begin, end].map((bound) => (isAlphabetic ? LETTERS.indexOf(bound) : Number(bound)))
  const width = /^0./.test(begin) ? begin.length : 0
  if (width && width !== end.length) throw refuse('has ends of different widths', 'Pad both, as in [001:100].')
  if (first > last) throw refuse('runs backwards', 'Put the lower end first.')
  const length = Math.floor((last - first) / Number(step)) + 1
  if (!(length <= room)) throw refuse(`goes past the limit of ${MOST_HOSTS_IN_A_RANGE} hosts`, 'Narrow it.')
  return Array.from({ length }, (_, index) => first + index * Number(step)).map((value) =>
    isAlphabetic ? LETTERS[value]! : String(value).padStart(width, '0'),
  )
}
