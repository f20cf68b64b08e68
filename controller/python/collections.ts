// Where modules are looked for, and what a collection's meta/runtime.yml says of them.
import { basename, dirname, join } from 'node:path'
import { isDict, oncePerKey, unique, type Dict } from '#lib/data.ts'
import { expandHome, isFile, kindOf } from '../files/disk.ts'
import { loadYamlFile } from '../files/yaml.ts'
import { findAnsibleCore } from './ansible-core.ts'

export const BUILTIN = 'ansible.builtin'

export interface ModuleSearch {
  /** The folders of the playbook and the play's roles, nearest first. library/ and its like are below them. */
  near: string[]
  /** From ansible.cfg, here and below. Undefined means Ansible's defaults. */
  library?: string[]
  moduleUtils?: string[]
  collectionsPath?: string[]
  /** The `collections` keyword. */
  collections: string[]
}

export interface Route {
  redirect?: string
  tombstone?: { warning_text?: string }
  action_plugin?: string
}

/** The folders for a kind of plugin that belongs to no collection. */
export function looseFolders(search: ModuleSearch, kind: 'modules' | 'module_utils' | 'action'): string[] {
  const below = { modules: 'library', module_utils: 'module_utils', action: 'action_plugins' }[kind]
  const configured = { modules: search.library, module_utils: search.moduleUtils, action: undefined }[kind]
  const folders = [...search.near.map((folder) => join(folder, below)), ...(configured ?? defaults(`plugins/${kind}`))]
  return unique(folders).filter(isFolder)
}

/** The folder of a collection such as `community.general`. */
export function findCollection(name: string, search: ModuleSearch): string | undefined {
  if (!/^\w+\.\w+$/.test(name)) return undefined
  const below = (root: string) =>
    join(basename(root) === 'ansible_collections' ? dirname(root) : root, 'ansible_collections', ...name.split('.'))
  const among = (roots: string[]) => roots.map(below).find(isFolder)
  const near = search.near.map((folder) => join(folder, 'collections'))
  const found = among([...near, ...(search.collectionsPath ?? defaults('collections'))])
  const core = found ? undefined : findAnsibleCore()
  return core ? among([dirname(core.folder)]) : found
}

export function routeOf(collection: string, kind: string, name: string, search: ModuleSearch): Route {
  return dictAt(runtimeOf(collection, search), 'plugin_routing', kind, name)
}

/** The groups that hold a module, by each name that `module_defaults` can give them after `group/`. */
export function actionGroupsOf(fullName: string, search: ModuleSearch): string[] {
  const collection = fullName.split('.', 2).join('.')
  const membersIn = (owner: string) => Object.entries(dictAt(runtimeOf(owner, search), 'action_groups'))
  const holds = (members: unknown) =>
    [members].flat().some((name) => [name, `${collection}.${name}`].includes(fullName))
  const own = membersIn(collection).flatMap(([group, members]) => (holds(members) ? `${collection}.${group}` : []))
  if (own.length === 0) return []
  const extendsOwn = (member: unknown) =>
    [dictAt(member, 'metadata').extend_group].flat().some((group) => own.includes(String(group)))
  const wider = membersIn(BUILTIN).filter(([, members]) => [members].flat().some(extendsOwn))
  return [...own, ...wider.flatMap(([group]) => [group, `${BUILTIN}.${group}`])]
}

function runtimeOf(collection: string, search: ModuleSearch): unknown {
  const folder = collection === BUILTIN ? findAnsibleCore()?.folder : findCollection(collection, search)
  const file = collection === BUILTIN ? 'config/ansible_builtin_runtime.yml' : 'meta/runtime.yml'
  return folder && readRuntime(join(folder, file))
}

const isFolder = oncePerKey((path) => kindOf(path) === 'directory')

const readRuntime = oncePerKey((path) => (isFile(path) ? loadYamlFile(path) : undefined))

function dictAt(value: unknown, ...keys: string[]): Dict {
  const found = keys.reduce((above, key) => (isDict(above) ? above[key] : undefined), value)
  return isDict(found) ? found : {}
}

function defaults(below: string): string[] {
  return [expandHome(process.env.ANSIBLE_HOME ?? '~/.ansible'), '/usr/share/ansible'].map((home) => join(home, below))
}
