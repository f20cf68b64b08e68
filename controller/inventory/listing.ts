import { isDict, mapValues, type Dict } from '#lib/data.ts'
import { NodemendError } from '#lib/errors.ts'
import { didYouMean } from '#lib/suggest.ts'
import { VaultValue } from '../files/vault.ts'
import { Verbatim } from '../files/verbatim.ts'
import { isSecretName, MASK, maskData } from '../secrets/index.ts'
import type { Inventory } from './index.ts'
import type { Group } from './tree.ts'

const UNLISTED = ['inventory_file', 'inventory_dir']

/** The JSON of `ansible-inventory --list`, without secrets. */
export function listInventory(inventory: Inventory): Dict {
  const { tree } = inventory
  const shown = (name: string, value: unknown) => (tree.vaultNames.has(name) ? MASK : show(value, isSecretName(name)))
  // Every file is read before anything is masked, since each may bring more secrets.
  const hostvars = inventory
    .hostsOf('all')
    .map((host) => [host, Object.entries(inventory.varsOf(host)).filter(([name]) => !UNLISTED.includes(name))] as const)
    .filter(([, vars]) => vars.length > 0)
    .map(([host, vars]) => [host, Object.fromEntries(vars.map(([name, value]) => [name, shown(name, value)]))])
  const groups = [...tree.groups.values()].flatMap((group) => {
    const members = { hosts: listedHosts(group), children: [...group.children].map((child) => child.name) }
    const filled = Object.entries(members).filter(([, names]) => names.length > 0)
    return filled.length > 0 ? [[group.name, Object.fromEntries(filled)]] : []
  })
  return {
    _meta: { hostvars: Object.fromEntries(hostvars), profile: 'inventory_legacy' },
    ...Object.fromEntries(groups),
  }
}

/** The tree of `ansible-inventory --graph`, without a final newline. */
export function graphInventory(inventory: Inventory, name = 'all'): string {
  const group = inventory.tree.groups.get(name)
  if (group) return drawGroup(group, 0).join('\n')
  throw new NodemendError('no-hosts', `No group is named \`${name}\`.`, {
    hint: didYouMean(name, inventory.groupNames()),
  })
}

function show(value: unknown, isSecret: boolean): unknown {
  if (value instanceof VaultValue) return MASK
  if (Array.isArray(value)) return value.map((item) => show(item, isSecret))
  if (isDict(value)) return mapValues(value, (item, key) => show(item, isSecret || isSecretName(key)))
  if (isSecret && value !== null && value !== '' && typeof value !== 'boolean') return MASK
  return value instanceof Verbatim ? { __ansible_unsafe: maskData(value.text) } : maskData(value?.valueOf() ?? value)
}

function drawGroup(group: Group, depth: number): string[] {
  const branch = (label: string, level: number) => (level === 0 ? label : `${'  |'.repeat(level)}--${label}`)
  return [
    branch(`@${group.name}:`, depth),
    ...[...group.children].flatMap((child) => drawGroup(child, depth + 1)),
    ...listedHosts(group).map((host) => branch(host, depth + 1)),
  ]
}

function listedHosts(group: Group): string[] {
  return group.name === 'all' ? [] : [...group.hosts].map((host) => host.name)
}
