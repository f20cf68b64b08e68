// Tells what each `-i` names, and hands it to its reader.
import { dirname, extname, join, resolve } from 'node:path'
import { invalidInventory, NodemendError } from '#lib/errors.ts'
import { compilePythonRegex } from '#lib/python-regex.ts'
import { ConfigValues, toList } from '../files/config-values.ts'
import { isProgram, kindOf, listDirectory } from '../files/disk.ts'
import { isIniComment, readSource } from '../files/text.ts'
import { parseYamlSource } from '../files/yaml.ts'
import { withPlace } from './errors.ts'
import { expandHostEntry } from '../files/host-names.ts'
import { readIniSource } from './ini-source.ts'
import { readScriptSource } from './script-source.ts'
import type { Tree } from './tree.ts'
import { YAML_EXTENSIONS } from './vars-folder.ts'
import { readYamlSource } from './yaml-source.ts'

const NOT_A_SOURCE =
  /^\.|^(?:host_vars|group_vars|vars_plugins)$|(?:~|\.(?:py[co]|swp|bak|rpm|md|txt|rst|orig|cfg|retry))$/

/** Reads one `-i`. Returns the directory whose group_vars and host_vars go with it, if there is one. */
export function readInventorySource(tree: Tree, source: string): string | undefined {
  const kind = kindOf(source)
  if (kind) {
    readPath(tree, source)
    return resolve(kind === 'directory' ? source : dirname(source))
  }
  if (!source.includes(',')) {
    const hint = `Check the path. For a single host, add a comma: -i ${source},`
    throw new NodemendError('unreadable-file', `The inventory ${source} does not exist.`, { hint })
  }
  tree.source = { vars: {}, isFromVault: false }
  for (const entry of source.split(',').filter((text) => text.trim() !== '')) {
    const { names, port } = expandHostEntry(entry.trim())
    for (const name of names) tree.addHost(name, tree.ungrouped, port)
  }
  return undefined
}

function readPath(tree: Tree, path: string): void {
  if (kindOf(path) !== 'directory') return withPlace({ file: path }, () => readFile(tree, path))
  for (const name of sourcesIn(path)) readPath(tree, join(path, name))
}

/** An ending that ansible.cfg ignores does not take away a folder's only inventory. */
function sourcesIn(folder: string): string[] {
  const config = new ConfigValues()
  const patterns = config.readIfUsable(
    'inventory.ignore_patterns inventory_ignore_patterns',
    (setting) => toList(setting).map((pattern) => compilePythonRegex(pattern)),
    'INVENTORY_IGNORE_REGEX',
  )
  const endings = config.read('inventory.ignore_extensions inventory_ignore_extensions', toList, 'INVENTORY_IGNORE')
  const names = listDirectory(folder).filter(
    (name) => ![NOT_A_SOURCE, ...(patterns ?? [])].some((each) => each.test(name)),
  )
  const kept = names.filter((name) => !endings?.some((ending) => name.endsWith(ending)))
  return kept.length > 0 ? kept : names
}

function readFile(tree: Tree, path: string): void {
  const vars = { inventory_file: resolve(path), inventory_dir: resolve(dirname(path)) }
  tree.source = { vars, isFromVault: false }
  if (isProgram(path)) return readScriptSource(tree, path)
  const source = readSource(path, isIniComment)
  if (source.text.startsWith('#!/')) {
    throw invalidInventory('This inventory is a script, but it is not executable.', `Run: chmod +x ${path}`)
  }
  if (extname(path) === '.toml') throw invalidInventory('TOML inventories are not supported.', 'Use INI or YAML.')
  tree.source = { vars, isFromVault: source.isFromVault }
  if (isYaml(source.text, extname(path))) readYamlSource(tree, parseYamlSource(source, path), path)
  else readIniSource(tree, source.text, path)
}

/** Ansible tries one parser after another. Choosing by the first line lets an error come from the right one. */
function isYaml(text: string, extension: string): boolean {
  const first = /^[ \t]*([^\s#;].*)/m.exec(text)?.[1] ?? ''
  if (/^(?:---|- |%YAML|\{|[^\s=[]*[^\s=:]:(?:\s|$))/.test(first)) return true
  return YAML_EXTENSIONS.includes(extension) && !/^\[[\w:.-]+\]|^$/.test(first)
}
