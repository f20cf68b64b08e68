// The places in which an etcd member may have its settings, and how each of them is edited.
import type { Dict } from '#lib/data.ts'
import { refuse } from '#lib/errors.ts'
import type { Files } from '../api/host.ts'
import { editVariables, variablesOf, type EnvFormat, type Word } from '../formats/assignments.ts'
import { usesOfFlag, withFlag } from '../formats/flag-edit.ts'
import { parseFlags } from '../formats/flags.ts'
import type { Pod } from '../formats/kube-objects.ts'
import { ENV_FILE } from '../formats/shell-env.ts'
import { shellCommands } from '../formats/shell-words.ts'
import { UNIT_FILE } from '../formats/unit-file.ts'
import { appendItem, removeAt, replaceScalars, setKey } from '../formats/yaml-edit.ts'
import { etcdFlags, type LocalEtcd } from './local-etcd.ts'
import { commandOf, flagsOf, type StaticPod } from './static-pods.ts'
import { serviceCommand, unitPaths } from './units.ts'
import { parseObject } from './yaml-object.ts'

export interface FlagPlace {
  path: string
  /** The flags that it sets now, without their dashes. */
  names: string[]
  /** The file's text with the flag changed, added or, without a value, removed. */
  edit: (name: string, value: string | undefined) => string
}

/** Of two places for one kind of setting, the one that overrides the other comes later. */
export function flagPlaces(files: Files, etcd: LocalEtcd): FlagPlace[] {
  const unit = etcd.runs === 'unit' ? serviceCommand(files, etcd.service) : undefined
  const given = etcd.runs === 'unit' ? etcdFlags(unit!.argv, unit!.variables) : flagsOf(etcd.pod)
  if (given['config-file']) return inConfigFile(files, etcd.hostPath(given['config-file']))
  return etcd.runs === 'unit' ? inUnit(files, etcd.service) : inManifest(etcd.pod)
}

function inConfigFile(files: Files, path: string): FlagPlace[] {
  const text = files.readText(path)
  if (text === undefined) return []
  // etcd does not take a quoted number or boolean.
  const typed = (value: string) => (/^(?:true|false|[1-9]\d*|0)$/.test(value) ? (JSON.parse(value) as number) : value)
  const edit: FlagPlace['edit'] = (name, value) =>
    value === undefined ? removeAt(text, [name]) : setKey(text, [name], typed(value))
  return [{ path, names: Object.keys(parseObject<Dict>(text) ?? {}), edit }]
}

function inManifest({ path, text, pod }: StaticPod): FlagPlace[] {
  if (isScript(commandOf(pod))) return []
  const { command = [], args = [] } = pod.spec.containers[0]!
  const container = ['spec', 'containers', 0]
  const pathOf = (index: number) =>
    index < command.length ? [...container, 'command', index] : [...container, 'args', index - command.length]
  const edit: FlagPlace['edit'] = (name, value) => {
    const uses = usesOfFlag(commandOf(pod), name)
    if (value === undefined) {
      const indexes = new Set(uses.flatMap(({ first, last }) => [first, last]))
      return [...indexes].reduceRight((sofar, index) => removeAt(sofar, pathOf(index)), text)
    }
    const flag = `--${name}=${value}`
    if (uses.length === 0) return appendItem(text, [...container, args.length > 0 ? 'args' : 'command'], flag)
    const wanted = new Map(uses.map(({ first, last }) => [String(pathOf(last)), first === last ? flag : value]))
    return replaceScalars(text, (at) => wanted.get(String(at)))
  }
  return [{ path, names: Object.keys(flagsOf(pod)), edit }]
}

/** The member is read from the pod's flags alone, so nothing could prove an edit of its variables. */
export function refuseVariable(path: string, pod: Pod, name: string): void {
  const variable = variableFor(name)
  if (!pod.spec.containers[0]!.env?.some((each) => each.name === variable)) return
  refuse(
    `${path} sets etcd's --${name} through the variable ${variable}`,
    `Replace the variable with the flag --${name} in that file, and run again.`,
  )
}

function inUnit(files: Files, service: string): FlagPlace[] {
  const read = (format: EnvFormat) => (path: string) => ({ path, format, text: files.readText(path) ?? '' })
  const units = unitPaths(files, service).map(read(UNIT_FILE))
  const sources = [...units, ...serviceCommand(files, service).environmentFiles.map(read(ENV_FILE))]
  const start = units.map((unit) => ({ ...unit, words: execStartWords(unit.text) })).findLast(({ words }) => words[0])
  const argv = start?.words.map((word) => word.text) ?? []
  // Such as Debian's $DAEMON_ARGS.
  const flagVariables = argv.flatMap((word) => /^\$(\w+)$/.exec(word)?.[1] ?? [])
  const inVariables = sources.flatMap((source) => [
    ...flagVariables.map((variable) => asFlagsInVariable(source, variable)),
    asVariables(source),
  ])
  const inUse = inVariables.filter(({ names }) => names.length > 0)
  if (!start || isScript(argv)) return inUse
  const edit: FlagPlace['edit'] = (name, value) => withFlag(start.text, start.words, name, value)
  return [{ path: start.path, names: Object.keys(parseFlags(argv)), edit }, ...inUse]
}

interface VariablesFile {
  path: string
  format: EnvFormat
  text: string
}

function asVariables({ path, format, text }: VariablesFile): FlagPlace {
  const variables = variablesOf(text, format).map(({ name, value }): [string, string] => [name, value])
  const edit: FlagPlace['edit'] = (flag, value) => {
    const name = variableFor(flag)
    const isNew = value !== undefined && !variables.some(([each]) => each === name)
    return editVariables(text, format, {
      value: (each, old) => (each === name ? (value ?? null) : old),
      add: isNew ? [{ name, value }] : [],
    })
  }
  return { path, names: Object.keys(etcdFlags([], variables)), edit }
}

function asFlagsInVariable({ path, format, text }: VariablesFile, variable: string): FlagPlace {
  const line = variablesOf(text, format).findLast(({ name }) => name === variable)?.value ?? ''
  const words = shellCommands(line)[0]?.words ?? []
  const edit: FlagPlace['edit'] = (name, value) =>
    editVariables(text, format, {
      value: (each, old) => (each === variable && old === line ? withFlag(line, words, name, value) : old),
    })
  return { path, names: Object.keys(parseFlags(words.map((word) => word.text))), edit }
}

function execStartWords(text: string): Word[] {
  const setting = [...text.matchAll(/^[ \t]*ExecStart[ \t]*=/gm)].at(-1)
  if (!setting) return []
  const from = setting.index + setting[0].length
  const blank = (part: string) => ' '.repeat(part.length)
  // systemd reads on past comment lines after a backslash, which a shell does not.
  const line = text.slice(from).replace(/(?<=\\\r?\n)(?:[ \t]*[#;].*\r?\n)+/g, blank)
  return /^[ \t]*\S/.test(line) ? (shellCommands(blank(text.slice(0, from)) + line)[0]?.words ?? []) : []
}

/** A word that is added after a shell's script never reaches etcd. */
function isScript(argv: string[]): boolean {
  return /^-\w*c$/.test(argv[1] ?? '')
}

function variableFor(flag: string): string {
  return `ETCD_${flag.toUpperCase().replaceAll('-', '_')}`
}
