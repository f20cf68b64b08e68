// Looks a module up as Ansible does: in the collections that the play names, in library/, and then in ansible-core.
import { join, parse } from 'node:path'
import { oncePerKey } from '#lib/data.ts'
import type { Spec } from '#protocol/spec.ts'
import { isFile, kindOf, listDirectory } from '../files/disk.ts'
import { thinActionOf } from './action-plugins.ts'
import { findAnsibleCore, INSTALL_CORE } from './ansible-core.ts'
import { BUILTIN, findCollection, looseFolders, routeOf, type ModuleSearch } from './collections.ts'
import { usualHomeOf } from './known-names.ts'

const LEGACY = 'ansible.legacy'
const NO_MODULE = /^\.(?:py[co]|swp|bak|rpm|md|txt|rst|ya?ml|ini)$|~$/

export interface PythonModule {
  /** With its collection, unless it is from library/. */
  name: string
  path: string
  /** Its name among Python's packages, which its relative imports start from. */
  importName: string
  search: ModuleSearch
  /** As the task names it. A module that has several names may act on that. */
  calledAs?: string
}

export interface Lacking {
  lacking: string
  hint: string
  /** It is no misspelling: Ansible has that name, or it is in a collection that is not installed. */
  known: boolean
}

/** `redirect` is the name that routing led to, which may be that of a native module. */
export type Found = ({ spec: Spec } | Lacking) & { redirect?: string }

const modules = new WeakMap<Spec, PythonModule>()

/** For a spec that `findPythonModule` gave. */
export function moduleOf(spec: Spec): PythonModule {
  return modules.get(spec)!
}

export function findPythonModule(name: string, search: ModuleSearch): Found {
  if (!/^[\w-]+(?:\.[\w-]+)*$/.test(name)) return missing(`${LEGACY}.${name}`, name, search)
  const isFull = name.split('.').length > 2
  const names = isFull ? [name] : [...search.collections, LEGACY].map((collection) => `${collection}.${name}`)
  for (const each of names) {
    const found = lookUp(each, search, [])
    if (found && 'spec' in found) moduleOf(found.spec).calledAs = name
    if (found) return found
  }
  return missing(isFull ? name : `${LEGACY}.${name}`, name, search)
}

/** It is asked of every task, so it does not look for ansible-core. */
export function isInLibrary(name: string, search: ModuleSearch): boolean {
  return pathInLibrary(name, search) !== undefined
}

function pathInLibrary(name: string, search: ModuleSearch): string | undefined {
  const folders = looseFolders(search, 'modules').flatMap(withSubfolders)
  return folders.map((folder) => fileIn(folder, name)).find(Boolean)
}

function lookUp(fullName: string, search: ModuleSearch, passed: string[]): Found | undefined {
  const [collection, name] = split(fullName)
  if (collection === LEGACY) return inLibrary(name, search) ?? lookUp(`${BUILTIN}.${name}`, search, passed)
  // Reading ansible-core's own routing takes a while, and its own modules need none.
  const inCore = collection === BUILTIN && inCollection(BUILTIN, name, search)
  if (inCore) return inCore
  const { redirect, tombstone } = routeOf(collection, 'modules', name, search)
  if (tombstone) {
    const hint = tombstone.warning_text ?? `Install an earlier version of ${collection}.`
    return { lacking: `The module \`${fullName}\` has been removed from its collection`, hint, known: true }
  }
  if (!redirect || passed.includes(redirect)) return inCollection(collection, name, search)
  const found = lookUp(redirect, search, [...passed, fullName]) ?? missing(redirect, redirect, search)
  return { redirect, ...found }
}

function inLibrary(name: string, search: ModuleSearch): Found | undefined {
  const action = looseFolders(search, 'action')
    .map((folder) => join(folder, `${name}.py`))
    .find(isFile)
  if (action) return needsAction(name, action)
  const path = pathInLibrary(name, search)
  return path ? asFound({ name, path, importName: `${LEGACY}.${name}`, search }) : undefined
}

function inCollection(collection: string, name: string, search: ModuleSearch): Found | undefined {
  const isCore = collection === BUILTIN
  const top = isCore ? findAnsibleCore()?.folder : findCollection(collection, search)
  if (!top) return undefined
  const fullName = `${collection}.${name}`
  const below = name.split('.')
  const path = fileIn(join(top, isCore ? 'modules' : 'plugins/modules', ...below.slice(0, -1)), below.at(-1)!)
  const ownAction = `${join(top, 'plugins/action', ...below)}.py`
  const routed = (kind: string) => (isCore ? {} : routeOf(collection, kind, name, search))
  const action = isFile(ownAction) ? ownAction : (routed('modules').action_plugin ?? routed('action').redirect)
  if (action && !(path && thinActionOf(fullName))) return needsAction(fullName, action)
  const importName = isCore ? `ansible.modules.${name}` : `ansible_collections.${collection}.plugins.modules.${name}`
  return path ? asFound({ name: fullName, path, importName, search }) : undefined
}

function asFound(module: PythonModule): Found {
  const { name, path } = module
  if (path.endsWith('.ps1')) {
    return { lacking: `\`${name}\` is a module for Windows`, hint: 'nodemend manages only Linux hosts.', known: true }
  }
  const about = `It is not native: ${path} runs on the host, and what it changes cannot be rolled back. \`ansible-doc ${name}\` lists its arguments.`
  const spec: Spec = { name, about, args: {}, open: true, ownCode: true }
  modules.set(spec, module)
  return { spec }
}

function needsAction(name: string, plugin: string): Lacking {
  return {
    lacking: `\`${name}\` needs an action plugin, and Python plugins for the controller are not supported`,
    hint: `Use another module in place of ${plugin}. \`nodemend modules\` lists the native ones.`,
    known: true,
  }
}

function missing(fullName: string, written: string, search: ModuleSearch): Lacking {
  const [given, name] = split(fullName)
  const isCore = given === LEGACY || given === BUILTIN
  // With ansible-core at hand, its routing has had the last word on short names.
  const collection = isCore ? (findAnsibleCore() ? undefined : usualHomeOf(name)) : given
  if (collection === BUILTIN) {
    return { lacking: `The module \`${written}\` is part of ansible-core`, hint: INSTALL_CORE, known: true }
  }
  if (collection && !findCollection(collection, search)) {
    const install = `\`ansible-galaxy collection install ${collection}\``
    return {
      lacking: `The module \`${written}\` is in the collection ${collection}, which is not installed`,
      hint: findAnsibleCore() ? `Run ${install}.` : `${INSTALL_CORE} Then run ${install}.`,
      known: true,
    }
  }
  const hint = isCore ? 'If it is your own, put it in library/.' : `Check its name, or upgrade ${collection}.`
  return { lacking: `There is no module \`${written}\``, hint, known: false }
}

function split(fullName: string): [collection: string, name: string] {
  const parts = fullName.split('.')
  return [parts.slice(0, 2).join('.'), parts.slice(2).join('.')]
}

/** A module may have any extension. One for Windows has a Python file too, which holds only its manual. */
function fileIn(folder: string, name: string): string | undefined {
  const isNamed = (file: string) => file.startsWith(name) && parse(file).name === name
  const others = namesIn(folder).filter((file) => isNamed(file) && !NO_MODULE.test(parse(file).ext))
  const preferred = [`${name}.ps1`, `${name}.py`].filter((file) => others.includes(file))
  return [...preferred, ...others].map((file) => join(folder, file)).find(isFile)
}

const namesIn = oncePerKey((folder) => (kindOf(folder) === 'directory' ? listDirectory(folder) : []))

const withSubfolders = oncePerKey((top) => {
  const below = (folder: string) =>
    namesIn(folder)
      .map((name) => join(folder, name))
      .filter((path) => kindOf(path) === 'directory')
  return [top, ...below(top), ...below(top).flatMap(below)]
})
