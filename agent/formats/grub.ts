// Runs a grub.cfg as far as the kernel that it starts. Where a condition can be told only at boot, the script is run
// both ways, and the answer counts if it is the same.
import { dirname } from 'node:path'
import { oncePerKey } from '#lib/data.ts'
import { expandWord, parseGrubEnv, parseGrubScript, type Statement } from './grub-syntax.ts'
import { compare, evaluateTest } from './grub-test.ts'

/** What GRUB sees. Paths start at a partition. */
export interface GrubMachine {
  platform?: string
  stat: (path: string) => { type: string; size: number } | undefined
  read: (path: string) => string | undefined
  /** The Boot Loader Specification's entries in that folder, in the menu's order. */
  entries: (folder: string) => { id: string; title?: string; kernel: string }[]
  /** The variables that GRUB keeps outside any file, as it does on Btrfs. */
  rawBlock?: string
}

/** Neither, if there is no menu. */
export interface GrubOutcome {
  kernel?: string
  /** Why it cannot be told. */
  unknown?: string
}

interface MenuEntry {
  id?: string
  title?: string
  start: () => void
}

export const RAW_BLOCK = 'part of its environment is outside grubenv'

/** Stands for every partition of this host that the script has found. */
const DEVICE = 'host'
const [MOST_RUNS, MOST_STEPS] = [2000, 1000]
/** A value that is known only at boot holds its origin between these marks. */
const AT_BOOT = /\0([^\0]*)\0/
const SET_AT_BOOT = /^(?:YEAR|MONTH|(?:WEEK)?DAY|HOUR|MINUTE|SECOND|chosen|cmdpath|lockdown|shim_lock|(?:grub|net)_.*)$/
const NOT_FOLLOWED =
  /^(?:eval|exit|halt|reboot|break|continue|shift|setparams|chainloader|uki|bls_import|(?:multiboot|xen_|legacy_|syslinux_|extract_).*)$/

/** Ends a run. */
class Decided extends Error {
  readonly outcome: GrubOutcome & { fork?: string }

  constructor(outcome: Decided['outcome']) {
    super()
    this.outcome = outcome
  }
}

export function evaluateGrub(machine: GrubMachine, config: string): GrubOutcome {
  // The script is run many times over.
  const parse = oncePerKey(parseGrubScript)
  let runs = 0
  function explore(answers: boolean[]): GrubOutcome {
    if (++runs > MOST_RUNS) return { unknown: 'it has too many open conditions' }
    try {
      boot(machine, config, parse, [...answers])
      return {}
    } catch (error) {
      if (!(error instanceof Decided)) throw error
      const { fork, ...outcome } = error.outcome
      if (fork === undefined) return outcome
      const yes = explore([...answers, true])
      const no = yes.unknown ? yes : explore([...answers, false])
      return no.unknown || no.kernel === yes.kernel ? no : { unknown: dependsOn(fork) }
    }
  }
  return explore([])
}

/** One run, which takes `answers` for the conditions that it cannot tell. */
function boot(machine: GrubMachine, config: string, parse: typeof parseGrubScript, answers: boolean[]): void {
  const prefix = `(${DEVICE})${dirname(config)}`
  const given = { root: DEVICE, prefix, grub_platform: machine.platform, menuentry_id_option: '--id' }
  const exported = new Set(Object.keys(given))
  const functions = new Map<string, Statement[]>()
  let variables = new Map(Object.entries(given))
  let menu: MenuEntry[] = []
  let parameters: string[] = []
  let kernel: string | undefined
  let status = '0'
  let isReturning = false
  let steps = 0

  const decide = (condition: string) => answers.shift() ?? end({ fork: condition })
  const expand = (words: string[]) => words.flatMap((word) => expandWord(word, valueOf))

  function valueOf(name: string): string {
    if (name === '?') return status
    if (/^\d+$/.test(name)) return parameters[Number(name) - 1] ?? ''
    if (name.startsWith('feature_')) return 'y'
    return variables.get(name) ?? (SET_AT_BOOT.test(name) || /^\W/.test(name) ? atBoot(`$${name}`) : '')
  }

  function succeeds(condition: Statement[]): boolean {
    run(condition)
    return AT_BOOT.test(status) ? decide(status) : status === '0'
  }

  function run(statements: Statement[]): void {
    if (++steps > MOST_STEPS) giveUp('its script does not end')
    for (const each of statements) {
      if (isReturning) return
      if (each.kind === 'command') {
        status = command(expand(each.words), each.body) ?? status
      } else if (each.kind === 'if') {
        run(succeeds(each.condition) ? each.body : each.otherwise)
      } else if (each.kind === 'for') {
        for (const value of expand(each.words)) {
          variables.set(each.name, value.includes('*') ? giveUp(dependsOn(value)) : known(value))
          run(each.body)
        }
      } else {
        while (succeeds(each.condition) === (each.kind === 'while')) {
          run(each.body)
          if (isReturning) return
        }
      }
    }
  }

  function call(body: Statement[], args: string[]): undefined {
    const outer = parameters
    parameters = args
    run(body)
    parameters = outer
    isReturning = false
  }

  /** Gives its status, unless that of the last command stands. */
  function command([name = '', ...args]: string[], body?: Statement[]): string | undefined {
    const [first = ''] = args
    const line = [name, ...args].join(' ')
    if (/^\w+=/.test(name)) return command(['set', name])
    if (NOT_FOLLOWED.test(name) || (name === 'blscfg' && first)) giveUp(dependsOn(line))
    switch (name) {
      case 'true':
        break
      case 'false':
        return '1'
      case '!':
        status = command(args) ?? status
        return succeeds([]) ? '1' : '0'
      case '[':
      case 'test':
        return evaluateTest(name === '[' ? args.slice(0, -1) : args, evaluateTerm) ? '0' : '1'
      case 'function':
        functions.set(first, body ?? [])
        break
      case 'return':
        isReturning = true
        return args[0]
      case 'set': {
        const [variable, ...value] = first.split('=')
        if (value.length > 0) variables.set(known(variable!), value.join('='))
        break
      }
      case 'unset':
        variables.delete(known(first))
        break
      case 'export':
        for (const each of args) exported.add(each)
        break
      case 'load_env':
        return loadEnv(args)
      case '.':
      case 'source':
        return source(first)
      case 'normal':
      case 'configfile':
        openMenu(() => source(first || `${valueOf('prefix')}/grub.cfg`))
        return giveUp(`\`${plain(line)}\` leads to no menu`)
      case 'menuentry':
      case 'submenu':
        addEntry(args, body ?? [], name === 'submenu')
        break
      case 'blscfg':
        for (const entry of machine.entries(pathOf(valueOf('blsdir') || '/loader/entries'))) {
          menu.push({ ...entry, start: () => end({ kernel: entry.kernel }) })
        }
        break
      case 'linux':
      case 'linux16':
      case 'linuxefi':
        kernel = known(first.replace(/^\(.*?\)/, ''))
        break
      case 'boot':
        return kernel ? end({ kernel }) : '1'
      default:
        if (functions.has(known(name))) return call(functions.get(name)!, args)
        for (const variable of variablesSetBy(name, args)) {
          variables.set(variable, name.startsWith('search') ? DEVICE : atBoot(line))
        }
        return atBoot(line)
    }
    return '0'
  }

  function evaluateTerm(...term: string[]): boolean {
    const [first = '', second = '', third] = term
    const text = term.join(' ')
    // Whether a search finds its partition, and under which name, is known only at boot.
    if (AT_BOOT.test(text) || term.includes(DEVICE)) return decide(text)
    if (third !== undefined) return compare(first, second, third) ?? decide(text)
    if (term.length === 1) return first !== ''
    if (first === '-n' || first === '-z') return (second === '') === (first === '-z')
    if (isElsewhere(second)) return decide(text)
    const file = second ? machine.stat(pathOf(second)) : undefined
    if (!file || first === '-e') return !!file
    return first === '-s' ? file.size > 0 : (file.type === 'directory') === (first === '-d')
  }

  function loadEnv(args: string[]): string {
    const [file = `${valueOf('prefix')}/grubenv`, names] = takeOption(args, /^(?:-f|--file)$/)
    const wanted = names.filter((name) => !name.startsWith('-'))
    const isRaw = /\)\d+\+\d+$/.test(file)
    const text = isRaw ? (machine.rawBlock ?? giveUp(RAW_BLOCK)) : machine.read(pathOf(file))
    for (const [name, value] of parseGrubEnv(text ?? '')) {
      if (wanted.length === 0 || wanted.includes(name)) variables.set(name, value)
    }
    return text === undefined ? '1' : '0'
  }

  function source(file: string): string | undefined {
    const text = machine.read(pathOf(file))
    if (text === undefined) return '1'
    const outer = variables.get('config_directory')
    variables.set('config_directory', dirname(file))
    call(parse(text) ?? giveUp(`there is a syntax error in ${pathOf(file)}`), parameters)
    variables.set('config_directory', outer)
    return undefined
  }

  function addEntry(args: string[], body: Statement[], isSubmenu: boolean): void {
    const [id, rest] = takeOption(args, /^--id$/)
    const words = takeOption(rest, /^--(?:class|users|hotkey)$/)[1].filter((word) => !word.startsWith('--'))
    const title = words[0]
    const runBody = () => call(body, words)
    function start() {
      if (isSubmenu) openMenu(runBody, splitChoice(valueOf('default'))[1])
      else runBody()
      end(kernel ? { kernel } : { unknown: `its entry "${plain(title ?? '')}" starts no kernel` })
    }
    menu.push({ id, title, start })
  }

  /** A menu of its own sees only the exported variables. Returns only if it is empty. */
  function openMenu(fill: () => unknown, choice?: string): void {
    variables = new Map([...variables].filter(([name]) => exported.has(name)))
    if (choice) variables.set('default', choice)
    menu = []
    fill()
    const [step] = splitChoice(known(valueOf('default')))
    const named = (key: 'id' | 'title') => menu.find((entry) => step && known(entry[key] ?? '') === step)
    // Some builds read such a title as a number.
    if (/^\d+\D/.test(step) && named('title')) giveUp(dependsOn(step))
    // GRUB takes the first entry when the chosen one is gone.
    const entry = (/^\d+$/.test(step) ? menu[Number(step)] : (named('id') ?? named('title'))) ?? menu[0]
    entry?.start()
  }

  openMenu(() => {
    // A menu that loads no environment itself is taken to leave that to the script built into GRUB.
    if (!/load_env|grub\.cfg/.test(machine.read(config) ?? '')) loadEnv([])
    source(`(${DEVICE})${config}`)
  })
}

/** The first step of `submenu>entry`, and the rest. A `>` in a name is doubled. */
function splitChoice(choice: string): [string, string | undefined] {
  const [, step, rest] = /^((?:>>|[^>])*)(?:>([^]*))?/.exec(choice)!
  return [step!.replaceAll('>>', '>'), rest]
}

/** The last value of an option, and the other arguments. */
function takeOption(args: string[], option: RegExp): [string | undefined, string[]] {
  const rest: string[] = []
  let value: string | undefined
  for (let at = 0; at < args.length; at++) {
    const [name, ...attached] = args[at]!.split('=')
    if (option.test(name!)) value = attached.length > 0 ? attached.join('=') : args[++at]
    else rest.push(args[at]!)
  }
  return [value, rest]
}

function variablesSetBy(name: string, args: string[]): string[] {
  if (name === 'hwmatch') return ['match']
  if (/^(?:read|getenv|(?:in|de)crement)$/.test(name)) return args.slice(-1)
  if (name.startsWith('search.')) return [args[1] ?? 'root']
  const named = [...args.join(' ').matchAll(/(?:^| )(?:-s|--set)[= ](?:\d+:)?(\w+)(?= |$)/g)].map((match) => match[1]!)
  return name === 'search' && named.length === 0 ? ['root'] : named
}

function isElsewhere(file: string): boolean {
  return file.startsWith('(') && !file.startsWith(`(${DEVICE})`)
}

function pathOf(file: string): string {
  return isElsewhere(known(file)) ? giveUp(dependsOn(file)) : file.replace(`(${DEVICE})`, '')
}

/** Its blanks are of a kind that does not split a word. */
function atBoot(origin: string): string {
  return `\0${plain(origin).replaceAll(' ', '\v')}\0`
}

function known(value: string): string {
  return AT_BOOT.test(value) ? giveUp(dependsOn(value)) : value
}

function dependsOn(text: string): string {
  return `it depends on \`${plain(AT_BOOT.exec(text)?.[1] ?? text)}\``
}

function plain(text: string): string {
  return text.replaceAll('\0', '').replaceAll('\v', ' ').replaceAll(`(${DEVICE})`, '')
}

function giveUp(unknown: string): never {
  return end({ unknown })
}

function end(outcome: Decided['outcome']): never {
  throw new Decided(outcome)
}
