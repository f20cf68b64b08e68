import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { dirname } from 'node:path'
import type { Dict } from '#lib/data.ts'
import { messageOf, type NodemendError, type Place } from '#lib/errors.ts'
import { rememberNamedSecrets } from '../files/written-secrets.ts'
import { loadYamlFile } from '../files/yaml.ts'
import { readSecretsAhead, render, Scope, toText } from '../template/index.ts'
import { invalid, type Field } from './fields.ts'
import type { Block, Keywords, Play, PlayItem, Role } from './model.ts'
import { asText } from './readers.ts'

const DEEPEST_NESTING = 200
const MOST_TASKS = 50_000

/** Among a play's `answers`, it stands for handlers that could not be loaded. */
export const ANY_HANDLER = '{{ unknown }}'

export interface LoadOptions {
  rolesPath?: string[]
  library?: string[]
  moduleUtils?: string[]
  collectionsPath?: string[]
  privateRoleVars?: boolean
  errorOnMissingHandler?: boolean
  /** An import's target may use them. */
  extraVars?: Dict
}

/** Where the loader is, and what that place hands down. */
export interface Context {
  sources: Sources
  play: PlayParts
  keywords: Keywords
  /** The files that led here, outermost first. */
  files: string[]
  /** Those of them since the last include. To meet one again is a cycle, whereas an include may recurse. */
  imports: string[]
  inHandlers: boolean
  /** Passed in, since a task brings in roles and files, and those hold tasks. */
  loadTaskFile: (file: string, from: Place, context: Context) => PlayItem[]
}

/** What the tasks and roles of a play, or of an include, add to it. */
export interface PlayParts extends Pick<Play, 'dir' | 'vars' | 'spec' | 'declared' | 'handlers'> {
  roles: Role[]
  /** The variables of those `vars_files` whose names are written out. */
  fromFiles: Dict[]
  /** The roles whose handlers it has. */
  handlersFrom: Set<string>
  notified: { field: Field; report: (error: NodemendError) => void }[]
  /** The names and topics that handlers answer to. A template among them could be any name. */
  answers: string[]
}

/** The files of one playbook, each parsed once. */
export class Sources {
  readonly options: LoadOptions
  /** Of the playbooks and roles so far. As in Ansible, the library/ of each serves all that follows. */
  readonly folders = new Set<string>()
  /** Whether those have a module, since to look for each task would slow a large playbook. */
  readonly inLibrary = new Map<string, boolean>()
  readonly #parsed = new Map<string, unknown>()
  readonly #hash = createHash('sha256')
  #nodes = 0
  #tooMany: NodemendError | undefined

  constructor(options: LoadOptions) {
    this.options = options
  }

  get digest(): string {
    return this.#hash.copy().digest('hex')
  }

  /** Files that each import the next one twice would otherwise fill the memory. */
  countNode(place: Place): void {
    if (++this.#nodes <= MOST_TASKS) return
    const message = `The playbook expands to more than ${MOST_TASKS} tasks`
    throw (this.#tooMany ??= invalid(message, place, 'Split it, or use a loop.'))
  }

  read(file: string): Field {
    if (!this.#parsed.has(file)) {
      this.#parsed.set(file, loadYamlFile(file) ?? null)
      this.#hash.update(readFileSync(file))
      // A task's diff may show a secret that only a later task names.
      const scope = new Scope([{ values: this.options.extraVars ?? {}, templated: true }], {
        searchPath: [dirname(file)],
      })
      readSecretsAhead(rememberNamedSecrets(this.#parsed.get(file)), scope)
    }
    const place = { file, line: 1, column: 1 }
    return { key: file, value: this.#parsed.get(file), keyPlace: place, place }
  }
}

export function newPlayParts(dir: string): PlayParts {
  return {
    dir,
    vars: {},
    declared: [],
    roles: [],
    fromFiles: [],
    handlers: [],
    handlersFrom: new Set(),
    notified: [],
    answers: [],
  }
}

/** The context inside a file that is imported from `place`. */
export function enter(context: Context, file: string, place: Place): Context {
  const { files, imports } = context
  if (imports.includes(file)) {
    const cycle = [...imports.slice(imports.indexOf(file)), file].join(' → ')
    throw invalid(`These import each other without end: ${cycle}`, place, 'Remove one of the imports.')
  }
  if (files.length >= DEEPEST_NESTING) {
    const hint = 'Give a recursive include a `when` that ends it.'
    throw invalid(`Files are nested more than ${DEEPEST_NESTING} deep`, place, hint)
  }
  return { ...context, files: [...files, file], imports: [...imports, file] }
}

/** A block that only holds the tasks of an import or a role together. */
export function groupOf(block: PlayItem[], name: string, place: Place, { keywords }: Context): Block {
  return { type: 'block', name, place, keywords, block, rescue: [], always: [] }
}

/** The folders in which a relative file name is looked up, nearest first. */
export function searchFolders({ files, keywords, play }: Context): string[] {
  const roles = keywords.roles.toReversed().flatMap(({ dir }) => [`${dir}/tasks`, dir])
  const [nearest, ...outer] = files.toReversed().map(dirname)
  return [...new Set([nearest!, ...roles, ...outer, play.dir, `${play.dir}/tasks`, play.spec?.original ?? play.dir])]
}

/** The target of an import. It is needed at load, so a template in it sees no host. */
export function importTarget(field: Field, { play, keywords, sources }: Context): string {
  const { roles, vars, params } = keywords
  const places = { playbook_dir: play.dir, role_path: roles.at(-1)?.dir, role_name: roles.at(-1)?.name }
  const layers = [
    ...[...play.roles, ...roles].map((role) => role.defaults),
    play.vars,
    ...play.fromFiles,
    ...[...play.roles, ...roles].map((role) => role.vars),
    ...vars,
    ...params,
    sources.options.extraVars ?? {},
  ].map((values) => ({ values, templated: true }))
  const scope = new Scope([...layers, { values: places, templated: false }], { searchPath: [play.dir] })
  const target = asText(field)
  try {
    return toText(render(target, scope))
  } catch (error) {
    const hint =
      "An import sees only -e and the variables of the play and its roles. An include also sees a host's variables and facts."
    throw invalid(messageOf(error), field.place, hint)
  }
}
