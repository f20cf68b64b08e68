import { extname, join } from 'node:path'
import { isDict, oncePerKey, type Dict } from '#lib/data.ts'
import { invalidInventory } from '#lib/errors.ts'
import { kindOf, listDirectory } from '../files/disk.ts'
import { readSource } from '../files/text.ts'
import { parseYamlSource } from '../files/yaml.ts'
import type { Tree } from './tree.ts'

export const YAML_EXTENSIONS = ['.yml', '.yaml', '.json']

/** The variables that a folder holds for a group or a host: one mapping a file, weakest first. */
export type VarsFolder = (name: string) => Dict[]

/** Lists a group_vars or host_vars folder once, and reads each file at most once. */
export function openVarsFolder(tree: Tree, path: string): VarsFolder {
  const entries = new Set(kindOf(path) === 'directory' ? listDirectory(path) : [])
  return oncePerKey((name) => {
    // As in Ansible, the first spelling that exists hides the others.
    const entry = ['', ...YAML_EXTENSIONS].map((extension) => name + extension).find((file) => entries.has(file))
    return entry === undefined ? [] : listVarsFiles(join(path, entry)).map((file) => readVars(tree, file))
  })
}

function listVarsFiles(path: string): string[] {
  if (kindOf(path) !== 'directory') return [path]
  return listDirectory(path).flatMap((name) => {
    const child = join(path, name)
    if (name.startsWith('.') || name.endsWith('~')) return []
    if (extname(name) === '') return listVarsFiles(child)
    return YAML_EXTENSIONS.includes(extname(name)) && kindOf(child) !== 'directory' ? [child] : []
  })
}

function readVars(tree: Tree, file: string): Dict {
  const source = readSource(file)
  const vars = parseYamlSource(source, file) ?? {}
  if (Array.isArray(vars) && vars.length === 0) return {}
  if (!isDict(vars)) {
    const hint = 'Write `name: value`, not `name=value`.'
    throw invalidInventory('A variables file must be a YAML mapping.', hint, { file })
  }
  tree.noteSecrets(vars, source.isFromVault)
  return vars
}
