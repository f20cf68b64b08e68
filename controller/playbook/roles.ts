import { readdirSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { isDict, type Dict } from '#lib/data.ts'
import type { Place } from '#lib/errors.ts'
import { kindOf } from '../files/disk.ts'
import { loadEntry } from './branches.ts'
import { BUNDLED, isBundled } from './bundled.ts'
import { ANY_HANDLER, enter, groupOf, importTarget, type Context } from './context.ts'
import { Fields, invalid, itemsOf, oneOrMore, type Field } from './fields.ts'
import { findIn, findInCollections } from './find-file.ts'
import { searchOf } from './find-module.ts'
import { asHandlers } from './handlers.ts'
import { KEYWORDS, readKeywords } from './keywords.ts'
import type { PlayItem, Role } from './model.ts'
import { goOnAfter } from './problems.ts'
import { asAnything, asLiteral, asLiteralFlag, asVariablesFile } from './readers.ts'
import { declareForRole } from './role-specs.ts'

export const ROLE_PARTS = ['tasks', 'vars', 'defaults', 'handlers'] as const
type Part = (typeof ROLE_PARTS)[number]

const ENDINGS = ['.yml', '.yaml', '.json', '']
const META_KEYWORDS = ['dependencies', 'allow_duplicates', 'argument_specs', 'galaxy_info', 'collections']

export interface RoleUse {
  name: string
  place: Place
  /** Files to read instead of main. */
  from: Partial<Record<Part, string>>
  /** Else the role's own meta/main.yml decides. */
  allowDuplicates?: boolean
  params?: Dict
  /** An include's `rolespec_validate`. */
  validates?: boolean
  /** The parameters, conditions, tags and variables by which Ansible tells one use of a role from another. */
  settings?: unknown
}

interface LoadedRole {
  role: Role
  /** A block for each dependency, then one for the role. */
  nodes: PlayItem[]
}

/** A play's `roles`, or a role's `dependencies`. */
export function loadRoleEntries(entries: Field[], context: Context): LoadedRole[] {
  return entries.flatMap((entry) => {
    const loaded = goOnAfter(() => loadRoleEntry(entry, context))
    if (!loaded) context.play.answers.push(ANY_HANDLER)
    return loaded ?? []
  })
}

/** Keys that are no keywords are parameters. */
function loadRoleEntry(entry: Field, context: Context): LoadedRole {
  const { place } = entry
  if (!isDict(entry.value)) return loadRole({ name: importTarget(entry, context), place, from: {} }, context)
  const fields = new Fields(entry)
  return loadEntry(fields, () => loadWithSettings(fields, entry.value as Dict, context))
}

function loadWithSettings(fields: Fields, entry: Dict, context: Context): LoadedRole {
  const { place } = fields
  const [role, name] = [fields.take('role'), fields.take('name')]
  const target = role ?? name ?? fields.read('src', asInstalledName)
  if (!target) throw invalid('This entry names no role', place, 'Add `role: NAME`.')
  const keywords = readKeywords(fields, KEYWORDS.role, context)
  const params: Dict = Object.fromEntries(fields.left.map((field) => [field.key, asAnything(field)]))
  const inner = { ...context, keywords: { ...keywords, params: [...keywords.params, params] } }
  const { when, tags, vars } = entry
  const own = Object.entries({ ...params, when, tags, vars }).filter(([, value]) => value !== undefined)
  const settings = own.length > 0 ? own.sort(([a], [b]) => a.localeCompare(b)) : undefined
  return loadRole({ name: importTarget(target, inner), place: target.place, from: {}, params, settings }, inner)
}

/** A dependency may say where Galaxy gets it, and is then installed under the last part of that. */
function asInstalledName(field: Field): Field {
  return { ...field, value: basename(asLiteral(field)).replace(/(?:\.git|\.tar\.gz)?(?:,.*)?$/, '') }
}

export function loadRole(use: RoleUse, outer: Context): LoadedRole {
  const dir = findRole(use.name, use.place, outer)
  const own = { defaults: readVariables(dir, 'defaults', use, outer), vars: readVariables(dir, 'vars', use, outer) }
  const collection = /\/ansible_collections\/(\w+)\/(\w+)\/roles\//.exec(dir)?.slice(1).join('.')
  const isPrivate = outer.sources.options.privateRoleVars && !outer.play.spec?.original && !isBundled(dir)
  const role: Role = {
    name: collection ? basename(dir) : use.name,
    collection,
    dir,
    dependencies: [],
    isPrivate,
    ...own,
  }
  const collections = collection ? [collection] : []
  const context = { ...outer, keywords: { ...outer.keywords, collections, roles: [...outer.keywords.roles, role] } }
  outer.sources.folders.add(dir)

  const meta = readMeta(dir, use, context)
  const file = findWithEnding(join(dir, 'meta/argument_specs'))
  const { params = {}, validates = true, from, place } = use
  const declared = declareForRole(
    { file, inMeta: meta.specs, from: from.tasks ?? 'main', params, validates, place },
    context,
  )
  role.dependencies = meta.dependencies.map((loaded) => loaded.role)
  const inherited = meta.dependencies.map((loaded) => loaded.role.defaults)
  role.defaults = Object.assign({}, ...inherited, declared.defaults, own.defaults)
  role.vars = Object.assign({}, ...meta.dependencies.map((loaded) => loaded.role.vars), own.vars)

  const identity = JSON.stringify([dir, use.from, use.settings])
  const handlers = findPart(dir, 'handlers', use)
  if (handlers && !context.play.handlersFrom.has(identity)) {
    context.play.handlersFrom.add(identity)
    const inner = { ...context, inHandlers: true }
    context.play.handlers.push(...asHandlers(context.loadTaskFile(handlers, use.place, inner), inner))
  }

  const tasks = findPart(dir, 'tasks', use)
  const block = groupOf(tasks ? context.loadTaskFile(tasks, use.place, context) : [], role.name, use.place, context)
  block.block.unshift(...declared.tasks)
  if (!(use.allowDuplicates ?? meta.allowDuplicates)) block.once = identity
  return { role, nodes: [...meta.dependencies.flatMap(({ nodes }) => nodes), block] }
}

export function findRole(name: string, place: Place, context: Context): string {
  const { play, keywords, sources } = context
  const inCollection = findInCollections('roles', name, searchOf(context))
  if (inCollection) return inCollection
  const siblings = keywords.roles.slice(-1).map(({ dir }) => dirname(dir))
  const bundled = join(BUNDLED, 'roles')
  const ofCopy = play.spec?.original ? [join(play.dir, '../roles')] : []
  const folders = [join(play.dir, 'roles'), ...(sources.options.rolesPath ?? []), ...ofCopy, ...siblings, play.dir]
  if (name.includes('/') || !kindOf(join(bundled, name))) return findIn(folders, name, 'role', place)
  // A folder that merely has the name, such as hooks/, must not stand in for a role's checks as an empty role.
  const isRole = (folder: string) => [...ROLE_PARTS, 'meta'].some((part) => kindOf(join(folder, name, part)))
  const isBundledRun = isBundled(place.file) && play.spec?.original === play.dir
  return findIn([...(isBundledRun ? [] : folders.filter(isRole)), bundled], name, 'role', place)
}

function readMeta(dir: string, use: RoleUse, context: Context) {
  const file = findWithEnding(join(dir, 'meta/main'))
  const content = file === undefined ? undefined : context.sources.read(file)
  if (!file || !content?.value) return { dependencies: [], allowDuplicates: false }
  const fields = new Fields(content, "A role's meta file")
  const entries = itemsOf(fields.take('dependencies'))
  const allowDuplicates = fields.read('allow_duplicates', asLiteralFlag) ?? false
  context.keywords.collections?.push(...(fields.read('collections', oneOrMore) ?? []).map(asLiteral))
  const specs = fields.take('argument_specs')
  // It describes the role to Galaxy.
  fields.take('galaxy_info')
  fields.refuseRest("A role's meta file", META_KEYWORDS)
  const inner = entries.length > 0 ? enter(context, file, use.place) : context
  return { dependencies: loadRoleEntries(entries, inner), allowDuplicates, specs }
}

/** From main.yml, or from all the files under a folder called main. */
function readVariables(dir: string, part: Part, use: RoleUse, { sources }: Context): Dict {
  const folder = join(dir, part, use.from[part] ?? 'main')
  const isFolder = !findWithEnding(folder) && kindOf(folder) === 'directory'
  const files = isFolder ? variableFilesIn(folder) : [findPart(dir, part, use) ?? []].flat()
  return Object.assign({}, ...files.map((file) => asVariablesFile(sources.read(file))))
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
