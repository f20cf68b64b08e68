// Reads `extra_opts`, which are options of GNU tar.
import { orUndefined } from '#lib/data.ts'
import { badArguments } from '#lib/errors.ts'

export interface TarOptions {
  strip: number
  keepOwners: boolean
  /** Whether modes are those of the archive, whatever the umask. By default they are for root. */
  exactModes?: boolean
  /** Which of the files that are already there stay as they are. */
  keep?: 'all' | 'newer'
  /** Folders that are already there keep their owner and mode. */
  keepFolders?: boolean
  include: string[]
  exclude: string[]
  renames: ((name: string) => string)[]
}

const SWITCHES: [RegExp, Partial<TarOptions>][] = [
  [/^(?:-o|--no-same-owner)$/, { keepOwners: false }],
  [/^--same-owner$/, { keepOwners: true }],
  [/^(?:-p|--(?:same|preserve)-permissions)$/, { exactModes: true }],
  [/^--no-same-permissions$/, { exactModes: false }],
  [/^--skip-old-files$/, { keep: 'all', keepFolders: true }],
  [/^--keep-newer-files$/, { keep: 'newer' }],
  [/^--no-overwrite-dir$/, { keepFolders: true }],
  // These ask for what is done anyway, or only change what tar prints.
  [/^(?:-[zJmv]|--(?:gzip|xz|bzip2|zstd|touch|overwrite|wildcards|verbose|show-(?:stored|transformed)-names))$/, {}],
]
const WITH_VALUE = /^--(strip(?:-components?)?|exclude|add-file|transform|xform)(?:[= ](.*))?$/s

export function parseOptions(given: string[]): TarOptions {
  const options: TarOptions = { strip: 0, keepOwners: true, include: [], exclude: [], renames: [] }
  const words = given.filter(Boolean)
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    const [, name, value = name && words.shift()] = WITH_VALUE.exec(word) ?? []
    const settings = SWITCHES.find(([pattern]) => pattern.test(word))?.[1]
    if (settings) Object.assign(options, settings)
    else if (!word.startsWith('-')) options.include.push(word)
    else if (!name || !value) throw refused(word)
    else if (name === 'exclude') options.exclude.push(value)
    else if (name === 'add-file') options.include.push(value)
    else if (!name.startsWith('strip')) options.renames.push(parseRename(value))
    else {
      const [, count, rest = ''] = /^(\d+)(?: (.*))?$/.exec(value) ?? []
      if (!count) throw refused(word)
      options.strip = Number(count)
      words.unshift(...rest.split(' ').filter(Boolean))
    }
  }
  return options
}

/** One `s` command of sed, whose expression is a basic one unless it has the flag x. */
function parseRename(command: string): (name: string) => string {
  const [, , pattern, replacement = '', flags = ''] =
    /^s(.)((?:\\.|(?!\1)[^\\])+)\1((?:\\[^LUlu]|(?!\1)[^\\])*)\1([gix]*)$/.exec(command) ?? []
  if (pattern === undefined || pattern.includes('[:')) throw refused(`--transform=${command}`)
  const toggled = (part: string) => (part.length === 1 ? `\\${part}` : /^\\[(){}+?|]$/.test(part) ? part[1]! : part)
  const source = flags.includes('x') ? pattern : pattern.replace(/\[\^?\]?[^\]]*\]|\\.|[(){}+?|]/g, toggled)
  const text = replacement.replace(/\\.|[&$]/g, (part) => {
    if (/^(?:&|\\0)$/.test(part)) return '$&'
    return /\d/.test(part) ? `$0${part[1]}` : part.at(-1)!.replace('$', '$$$$')
  })
  const expression = orUndefined(() => new RegExp(source, flags.replaceAll('x', '')))
  if (!expression) throw refused(`--transform=${command}`)
  return (name) => name.replace(expression, text)
}

function refused(option: string) {
  return badArguments(
    `\`extra_opts\` cannot take ${option}.`,
    'See `nodemend modules unarchive` for what it takes. For anything else, run tar as a command.',
  )
}
