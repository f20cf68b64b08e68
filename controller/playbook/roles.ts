import { readdirSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { isDict, type Dict } from '../../protocol/data.ts'
import type { Place } from '../../protocol/errors.ts'
import { kindOf } from '../files/disk.ts'
import { enter, importTarget, type Context } from './context.ts'
import { asAnything, asLiteralFlag, asVariables, Fields, invalid, itemsOf, type Field } from './fields.ts'
import { findIn } from './find-file.ts'
import { KEYWORDS, readKeywords } from './keywords.ts'
import type { Node, Role } from './model.ts'
import { asHandlers, groupOf, loadTaskFile } from './tasks.ts'

export const ROLE_PARTS = ['tasks', 'vars', 'defaults', 'handlers'] as const
type Part = (typeof ROLE_PARTS)[number]

const ENDINGS = ['.yml', '.yaml', '.json', '']
const META_KEYWORDS = ['dependencies', 'allow_duplicates', 'galaxy_info', 'collections']

export interface RoleUse {
  name: string
  place: Place
  /** Files to read instead of main. */
  from: Partial<Record<Part, string>>
  /** Else the role's own meta/main.yml decides. */
  allowDuplicates?: boolean
  /** The parameters, conditions, tags and variables by which Ansible tells one use of a role from another. */
  settings?: unknown
}

interface LoadedRole {
  role: Role
  /** A block for each dependency, then one for the role. */
  nodes: Node[]
}

/** An entry of a play's `roles` or a role's `dependencies`. Keys that are no keywords are parameters. */
export function loadRoleEntry(entry: Field, context: Context): LoadedRole {
  const { place } = entry
  if (!isDict(entry.value)) return loadRole({ name: importTarget(entry, context), place, from: {} }, context)
  const fields = new Fields(entry)
  const [role, name] = [fields.take('role'), fields.take('name')]
  const target = role ?? name
  if (!target) throw invalid('This entry names no role', place, 'Add `role: NAME`.')
  const keywords = readKeywords(fields, KEYWORDS.role, context)
  const params: Dict = Object.fromEntries(fields.left.map((field) => [field.key, asAnything(field)]))
  const inner = { ...context, keywords: { ...keywords, params: [...keywords.params, params] } }
  const { when, tags, vars } = entry.value
  const own = Object.entries({ ...params, when, tags, vars }).filter(([, value]) => value !== undefined)
  const settings = own.length > 0 ? own.sort(([a], [b]) => a.localeCompare(b)) : undefined
  return loadRole({ name: importTarget(target, inner), place: target.place, from: {}, settings }, inner)
}

export function loadRole(use: RoleUse, outer: Context): LoadedRole {
  const dir = findRole(use.name, use.place, outer)
  const own = { defaults: readVariables(dir, 'defaults', use, outer), vars: readVariables(dir, 'vars', use, outer) }
  const role: Role = { name: basename(dir), dir, ...own }
  const context = { ...outer, keywords: { ...outer.keywords, roles: [...outer.keywords.roles, role] } }

  const meta = readMeta(dir, use, context)
  role.defaults = Object.assign({}, ...meta.dependencies.map((loaded) => loaded.role.defaults), own.defaults)
  role.vars = Object.assign({}, ...meta.dependencies.map((loaded) => loaded.role.vars), own.vars)

  const identity = JSON.stringify([dir, use.from, use.settings])
  const handlers = findPart(dir, 'handlers', use)
  if (handlers && !context.play.handlersFrom.has(identity)) {
    context.play.handlersFrom.add(identity)
    const inner = { ...context, inHandlers: true }
    context.play.handlers.push(...asHandlers(loadTaskFile(handlers, use.place, inner), inner))
  }

  const tasks = findPart(dir, 'tasks', use)
  const block = groupOf(tasks ? loadTaskFile(tasks, use.place, context) : [], role.name, use.place, context)
  if (!(use.allowDuplicates ?? meta.allowDuplicates)) block.once = identity
  return { role, nodes: [...meta.dependencies.flatMap(({ nodes }) => nodes), block] }
}

export function findRole(name: string, place: Place, { play, keywords, sources }: Context): string {
  const siblings = keywords.roles.slice(-1).map(({ dir }) => dirname(dir))
  return findIn(
    [join(play.dir, 'roles'), ...(sources.options.rolesPath ?? []), ...siblings, play.dir],
    name,
    'role',
    place,
  )
}

function readMeta(dir: string, use: RoleUse, context: Context) {
  const specs = findWithEnding(join(dir, 'meta/argument_specs'))
  if (specs) {
    const hint = "Remove the file, and check the role's arguments with `assert`."
    throw invalid("A role's argument specification is not supported", { file: specs }, hint)
  }
  const file = findWithEnding(join(dir, 'meta/main'))
  const content = file === undefined ? undefined : context.sources.read(file)
  if (!file || !content?.value) return { dependencies: [], allowDuplicates: false }
  const fields = new Fields(content, "A role's meta file")
  const entries = itemsOf(fields.take('dependencies'))
  const allowDuplicates = fields.read('allow_duplicates', asLiteralFlag) ?? false
  // These describe the role to Galaxy, and shorten module names.
  for (const key of ['galaxy_info', 'collections']) fields.take(key)
  fields.refuseRest("A role's meta file", META_KEYWORDS)
  const inner = entries.length > 0 ? enter(context, file, use.place) : context
  return { dependencies: entries.map((entry) => loadRoleEntry(entry, inner)), allowDuplicates }
}

/** From main.yml, or from all the files under a folder called main. */
function readVariables(dir: string, part: Part, use: RoleUse, { sources }: Context): Dict {
  const folder = join(dir, part, use.from[part] ?? 'main')
  const isFolder = !findWithEnding(folder) && kindOf(folder) === 'directory'
  const files = isFolder ? variableFilesIn(folder) : [findPart(dir, part, use) ?? []].flat()
  const contents = files.map((file) => sources.read(file)).filter(({ value }) => value !== null)
  return Object.assign({}, ...contents.map(asVariables))
}

function variableFilesIn(folder: string): string[] {
  return readdirSync(folder)
    .filter((name) => /^[^.]+$|^[^.].*\.(?:ya?ml|json)$/.test(name) && !name.endsWith('~'))
    .sort()
    .map((name) => join(folder, name))
    .flatMap((path) => (kindOf(path) === 'directory' ? variableFilesIn(path) : path))
}

/** A role need not have a main file, but one that is asked for by name must be there. */
function findPart(dir: string, part: Part, { from, place }: RoleUse): string | undefined {
  const found = findWithEnding(join(dir, part, from[part] ?? 'main'))
  return found ?? (from[part] && findIn([join(dir, part)], from[part], `${part} file`, place))
}

function findWithEnding(stem: string): string | undefined {
  return ENDINGS.map((ending) => stem + ending).find((path) => kindOf(path) === 'file')
}
