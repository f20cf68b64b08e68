import { existsSync, readdirSync, statSync } from 'node:fs'
import { userInfo } from 'node:os'
import { join, resolve } from 'node:path'
import { oncePerKey, orUndefined } from '#lib/data.ts'
import { NodemendError, type Place } from '#lib/errors.ts'
import { expandHome } from '../../files/disk.ts'
import { readIfPresent } from './local-files.ts'
import { matchesPatterns, optionWords, parseOption, type SshOption } from './ssh-options.ts'

/** Every value of each keyword, in the order of precedence. */
export type Settings = Map<string, string[]>

interface Block {
  /** The Host or Match line. There is none at the top of a file. */
  header?: { keyword: string; words: string[] }
  lines: { option: SshOption; place: Place }[]
}

const DEEPEST_INCLUDE = 16

/** What `ssh -G` works out, without a process for each host. A `match` setting holds a Match that only ssh can evaluate. */
export function settingsFor(alias: string, options: SshOption[]): Settings {
  const settings: Settings = new Map()
  const add = ([keyword, value]: SshOption) => settings.set(keyword, [...(settings.get(keyword) ?? []), value])
  options.forEach(add)

  const chosen = firstWord(settings, 'configfile')
  if (chosen === undefined) {
    apply(expandHome('~/.ssh/config'), expandHome('~/.ssh'), 0)
    apply('/etc/ssh/ssh_config', '/etc/ssh', 0)
  } else if (chosen !== 'none') {
    if (!existsSync(expandHome(chosen))) {
      throw new NodemendError('unreadable-file', `${chosen} does not exist.`, { hint: 'Correct the path after -F.' })
    }
    apply(expandHome(chosen), expandHome('~/.ssh'), 0)
  }
  return settings

  function apply(file: string, folder: string, depth: number): void {
    for (const { header, lines } of readBlocks(file)) {
      if (header && !(header.keyword === 'host' ? matchesPatterns(alias, header.words) : holds(header.words))) continue
      for (const { option, place } of lines) {
        if (option[0] !== 'include') add(option)
        else if (depth === DEEPEST_INCLUDE) {
          throw new NodemendError('invalid-inventory', 'Include goes in a circle.', { place, hint: 'Remove it.' })
        } else {
          const paths = optionWords(option[1]).flatMap((pattern) => glob(resolve(folder, expandHome(pattern))))
          for (const path of paths) apply(path, folder, depth + 1)
        }
      }
    }
  }

  function holds(criteria: string[]): boolean {
    const subjects = new Map([
      ['host', (firstWord(settings, 'hostname') ?? '%h').replaceAll('%h', alias)],
      ['originalhost', alias],
      ['user', firstWord(settings, 'user') ?? localUser()],
      ['localuser', localUser()],
    ])
    let undecided: string | undefined
    const rest = criteria.flatMap((word) => /^(!?\w+)=(.*)$/.exec(word)?.slice(1) ?? [word])
    for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
      const negated = word.startsWith('!')
      const criterion = word.slice(negated ? 1 : 0).toLowerCase()
      const bare = ['all', 'final', 'canonical'].includes(criterion)
      const patterns = bare ? [] : (rest.shift() ?? '').split(',')
      const subject = subjects.get(criterion)
      if (!bare && subject === undefined) undecided = criterion
      else if ((bare ? criterion !== 'canonical' : matchesPatterns(subject!, patterns)) === negated) return false
    }
    if (undecided) add(['match', undecided])
    return !undecided
  }
}

export function firstWord(settings: Settings, keyword: string): string | undefined {
  return optionWords(settings.get(keyword)?.[0] ?? '')[0]
}

let currentUser: string | undefined

export function localUser(): string {
  currentUser ??= orUndefined(() => userInfo().username)
  // A container may run as a user without an entry in passwd.
  return currentUser ?? process.env.USER ?? 'root'
}

const readBlocks = oncePerKey((file): Block[] => {
  const blocks: Block[] = [{ lines: [] }]
  for (const [index, line] of (readIfPresent(file) ?? '').split('\n').entries()) {
    if (/^\s*(#|$)/.test(line)) continue
    const place = { file, line: index + 1 }
    try {
      const option = parseOption(line)
      const [keyword, value] = option
      if (keyword !== 'host' && keyword !== 'match') blocks.at(-1)!.lines.push({ option, place })
      else blocks.push({ header: { keyword, words: optionWords(value) }, lines: [] })
    } catch (error) {
      throw Object.assign(error as NodemendError, { place })
    }
  }
  return blocks
})

const glob = oncePerKey((pattern): string[] => {
  let paths = ['/']
  for (const part of pattern.split('/')) {
    const wanted = (name: string) => matchesPatterns(name, [part]) && name.startsWith('.') === part.startsWith('.')
    const namesIn = (folder: string) => (isFolder(folder) ? readdirSync(folder).filter(wanted).sort() : [])
    paths = paths.flatMap((path) => (/[*?]/.test(part) ? namesIn(path) : [part]).map((name) => join(path, name)))
  }
  return paths.filter((path) => !isFolder(path))
})

function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory()
}
