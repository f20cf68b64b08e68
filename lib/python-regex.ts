import { messageOf, NodemendError } from './errors.ts'

export interface RegexOptions {
  ignoreCase?: boolean
  multiline?: boolean
  dotAll?: boolean
  global?: boolean
}

interface Mode {
  multiline: boolean
  dotAll: boolean
  verbose: boolean
  ascii: boolean
}

const CONTROLS: Record<string, string> = { a: '\x07', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' }
const ESCAPE = String.raw`\\(?:x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|0[0-7]{0,2}|[0-3][0-7]{2}|\d\d?|[^])?`
const GROUP = String.raw`\(\?(?:#[^)]*\)|P<\w+>|P=\w+\)|<?[=!]|[aimsux]*(?:-[imsx]+)?:|[^]?)`
const TOKEN = new RegExp(String.raw`${ESCAPE}|\[\^?\]?(?:\\[^]|[^\]\\])*\]|${GROUP}|\{\d*,\d*\}|\{\d+\}|[^]`, 'uy')
const SET_MEMBER = new RegExp(`(${ESCAPE}|[^])(?:-(${ESCAPE}|[^]))?`, 'gu')

/** Translates a pattern of Python's `re` module. Numbers and names of groups stay the same. */
export function compilePythonRegex(pattern: string, options: RegexOptions = {}): RegExp {
  const prefix = /^(?:\(\?[aimsux]+\))*/.exec(pattern)![0]
  const ignoreCase = Boolean(options.ignoreCase) || prefix.includes('i')
  const mode = {
    multiline: Boolean(options.multiline) || prefix.includes('m'),
    dotAll: Boolean(options.dotAll) || prefix.includes('s'),
    verbose: prefix.includes('x'),
    ascii: prefix.includes('a'),
  }
  try {
    const source = translate(pattern.slice(prefix.length), mode, ignoreCase)
    return new RegExp(source, `u${ignoreCase ? 'i' : ''}${options.global ? 'g' : ''}`)
  } catch (error) {
    const reason = messageOf(error).replace(/^Invalid regular expression: [^]*: /, '')
    throw new NodemendError('invalid-argument', `The regular expression \`${pattern}\` is not valid: ${reason}.`, {
      hint: 'Write it in the syntax of Python. A backslash before a special character matches the character itself.',
    })
  }
}

/** Fills in `\1`, `\g<1>`, `\g<name>` and escapes such as `\n`. A group that did not take part gives nothing. */
export function expandPythonReplacement(replacement: string, match: RegExpMatchArray): string {
  return replacement.replace(/\\(g<[^>]*>|0[0-7]{0,2}|[0-3][0-7]{2}|\d\d?|[^]?)/g, (escape, body: string) => {
    if (/^(?:0|\d{3})/.test(body)) return String.fromCharCode(parseInt(body, 8))
    const group = /^g<(.*)>$/.exec(body)?.[1] ?? /^\d+$/.exec(body)?.[0]
    if (group !== undefined) {
      if (/^\d+$/.test(group) && Number(group) < match.length) return match[Number(group)] ?? ''
      if (match.groups && Object.hasOwn(match.groups, group)) return match.groups[group] ?? ''
      throw badReplacement(replacement, `the pattern has no group \`${group}\``)
    }
    const character = body === '\\' ? body : body === 'b' ? '\b' : CONTROLS[body]
    if (character) return character
    if (/^[a-zA-Z]?$/.test(body)) throw badReplacement(replacement, `\`${escape}\` is not an escape`)
    return escape
  })
}

function badReplacement(replacement: string, reason: string): NodemendError {
  return new NodemendError('invalid-argument', `The replacement \`${replacement}\` is not valid: ${reason}.`, {
    hint: 'Write `\\\\` for a backslash, and `\\g<1>` for a group that a digit follows.',
  })
}

function translate(pattern: string, outer: Mode, ignoreCase: boolean): string {
  const modes = [outer]
  let source = ''
  for (let at = 0; at < pattern.length;) {
    TOKEN.lastIndex = at
    const token = TOKEN.exec(pattern)![0]
    const mode = modes.at(-1) ?? outer
    at += token.length
    if (mode.verbose && token === '#') at = pattern.indexOf('\n', at) + 1 || pattern.length
    else if (token.startsWith('(?#') && token.endsWith(')')) continue
    else if (token.startsWith('(?P=')) source += `\\k<${token.slice(4, -1)}>`
    else if (token.startsWith('(')) {
      modes.push(modeInside(token, mode, ignoreCase))
      source += openGroup(token)
    } else if (!mode.verbose || !/^\s$/.test(token)) {
      if (token === ')') modes.pop()
      source += translateToken(token, mode)
    }
  }
  return source
}

function modeInside(opening: string, mode: Mode, ignoreCase: boolean): Mode {
  if (!opening.endsWith(':')) return mode
  const [on = '', off = ''] = opening.split('-')
  const flag = (letter: string, current: boolean) => on.includes(letter) || (current && !off.includes(letter))
  if (flag('i', ignoreCase) !== ignoreCase) throw new Error('case can only be ignored for the whole pattern, by (?i)')
  return {
    multiline: flag('m', mode.multiline),
    dotAll: flag('s', mode.dotAll),
    verbose: flag('x', mode.verbose),
    ascii: flag('a', mode.ascii),
  }
}

function openGroup(token: string): string {
  if (token === '(' || /[=!]$/.test(token)) return token
  if (token.endsWith(':')) return '(?:'
  if (token.startsWith('(?P<')) return `(?${token.slice(3)}`
  if (/^\(\?[aimsux]$/.test(token)) throw new Error('flags belong at the very start')
  throw new Error(`groups that start with ${token} are not supported`)
}

// JavaScript's own m and s flags also take \r and U+2028 for line ends, so anchors and the dot are spelled out.
function translateToken(token: string, mode: Mode): string {
  if (token === '.') return mode.dotAll ? '[^]' : '[^\\n]'
  if (token === '^') return mode.multiline ? '(?<=^|\\n)' : '^'
  if (token === '$') return mode.multiline ? '(?=\\n|$)' : '(?=\\n?$)'
  if (token === '[' || token === '[]' || token === '[^]') throw new Error('a character set is not closed')
  if (token.startsWith('[')) return translateSet(token, mode)
  if (token.startsWith('\\')) return translateEscape(token, mode)
  if (/^[{}\]]$/.test(token)) return `\\${token}`
  return token.replace('{,', '{0,')
}

function translateEscape(token: string, mode: Mode): string {
  if (token === '\\A') return '^'
  if (token === '\\Z' || token === '\\z') return '$'
  if (/^\\[1-9]\d?$/.test(token)) return `(?:${token})`
  if (/^\\[dDsSwW]$/.test(token)) return translateSet(`[${token}]`, mode)
  if (token !== '\\b' && token !== '\\B') return literal(token)
  const word = `[${wordCharacters(mode)}]`
  return `(?${token === '\\b' ? '=' : '!'}(?<=${word})(?!${word})|(?<!${word})(?=${word}))`
}

function translateSet(token: string, mode: Mode): string {
  const negated = token[1] === '^'
  let members = ''
  let hasNonWord = false
  for (const [, first = '', last] of token.slice(negated ? 2 : 1, -1).matchAll(SET_MEMBER)) {
    if (last) members += `${literal(first)}-${literal(last)}`
    else if (first === '\\W') hasNonWord = true
    else if (first === '\\w') members += wordCharacters(mode)
    else members += /^\\[dDsS]$/.test(first) ? first : literal(first)
  }
  if (!hasNonWord) return `[${negated ? '^' : ''}${members}]`
  const word = wordCharacters(mode)
  return negated ? `(?:(?![${members}])[${word}])` : `(?:[^${word}]|(?=[${word}])[${members}])`
}

function wordCharacters(mode: Mode): string {
  return mode.ascii ? '\\w' : '\\p{L}\\p{N}_'
}

/** One character, plain or escaped, in a form that means the same inside and outside a set. */
function literal(token: string): string {
  const character = token.startsWith('\\') ? unescape(token.slice(1)) : token
  return /\w/.test(character) ? character : `\\u{${character.codePointAt(0)!.toString(16)}}`
}

function unescape(body: string): string {
  if (/^[xuU]./.test(body)) return String.fromCodePoint(parseInt(body.slice(1), 16))
  if (/^[0-7]+$/.test(body)) return String.fromCodePoint(parseInt(body, 8))
  const character = body === 'b' ? '\b' : CONTROLS[body]
  if (character) return character
  if (/^[a-zA-Z\d]*$/.test(body)) throw new Error(`\\${body} is not an escape`)
  return body
}
