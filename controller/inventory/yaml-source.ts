import { isDict, type Dict } from '#lib/data.ts'
import { invalidInventory } from '#lib/errors.ts'
import { didYouMean } from '#lib/suggest.ts'
import { NO_BREAK_SPACE_HINT } from '../files/yaml-events.ts'
import { keyTextOf, placeOf } from '../files/yaml.ts'
import { withPlace } from './errors.ts'
import { expandHostEntry } from '../files/host-names.ts'
import type { Group, Tree } from './tree.ts'

const SECTIONS = ['hosts', 'vars', 'children']

export function readYamlSource(tree: Tree, document: unknown, file: string): void {
  if (document === null) return
  if (!isDict(document)) {
    throw invalidInventory('A YAML inventory must be a mapping of groups.', 'Start it with `all:`.', { file, line: 1 })
  }
  if (typeof document.plugin === 'string') {
    const hint = 'Save its result with `ansible-inventory --list --yaml`, and use that file.'
    throw invalidInventory('Inventory plugins are not supported.', hint, placeOf(document, 'plugin'))
  }
  for (const key of Object.keys(document)) withPlace(placeOf(document, key), () => readGroup(tree, document, key))
}

function readGroup(tree: Tree, groups: Dict, key: string): Group {
  const group = tree.group(keyTextOf(groups, key))
  const body = mappingAt(groups, key, 'Put its members under `hosts:`.')
  for (const section of Object.keys(body)) {
    if (!SECTIONS.includes(section)) {
      const hint = `${didYouMean(section, SECTIONS)} A group holds only hosts, vars and children.`
      const message = `\`${section}\` is not a key of the group \`${group.name}\`.`
      throw invalidInventory(message, hint, placeOf(body, section))
    }
    const value = body[section]
    const isOneName = typeof value === 'string' && section !== 'vars'
    const entries = isOneName
      ? { [value]: null }
      : mappingAt(body, section, 'Write each entry as `name:`, without a dash.')
    for (const name of Object.keys(entries)) {
      withPlace(placeOf(entries, name) ?? placeOf(body, section), () => {
        if (section === 'hosts') readHosts(tree, group, entries, name)
        else if (section === 'vars') tree.setVars(group, { [name]: entries[name] })
        else tree.addChild(group, readGroup(tree, entries, name))
      })
    }
  }
  return group
}

function readHosts(tree: Tree, group: Group, hosts: Dict, key: string): void {
  const { names, port } = expandHostEntry(keyTextOf(hosts, key))
  const vars = mappingAt(hosts, key, 'Put its variables below it, such as `ansible_host: 192.0.2.1`.')
  for (const name of names) tree.setVars(tree.addHost(name, group, port), vars)
}

function mappingAt(container: Dict, key: string, hint: string): Dict {
  const value = container[key] ?? {}
  if (isDict(value)) return value
  const fix = typeof value === 'string' && value.includes('\u00A0') ? NO_BREAK_SPACE_HINT : hint
  throw invalidInventory(`\`${key}\` must hold a mapping.`, fix, placeOf(container, key))
}
