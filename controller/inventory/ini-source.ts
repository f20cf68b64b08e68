import { invalidInventory, type Place } from '#lib/errors.ts'
import { splitShellWords } from '#lib/shell-words.ts'
import { didYouMean } from '#lib/suggest.ts'
import { isIniComment } from '../files/text.ts'
import { rememberVaultValues } from '../files/vault.ts'
import { withPlace } from './errors.ts'
import { expandHostEntry } from '../files/host-names.ts'
import { typeIniValue } from './python-literal.ts'
import type { Group, Tree } from './tree.ts'

const SECTION = /^\[([^:\]\s]+)(?::(\w+))?\]\s*(?:#.*)?$/
const LONGEST_LINE = 1_000_000
const CONNECTION_SETTING = /^ansible_(?:(?:ssh_)?(?:host|port|user|private_key_file)|connection|become|become_user)$/
const KINDS = ['hosts', 'vars', 'children']

/** Groups that were referred to before their own section, with the parents that wait for them. */
type Awaited = Map<string, { place: Place; parents: Group[] }>

export function readIniSource(tree: Tree, text: string, file: string): void {
  const awaited: Awaited = new Map()
  let section = { group: tree.ungrouped, kind: 'hosts' }
  for (const [index, untrimmed] of text.split(/\r\n?|\n/).entries()) {
    const line = untrimmed.trim()
    if (line === '' || isIniComment(line)) continue
    const place = { file, line: index + 1 }
    if (line.length > LONGEST_LINE) {
      throw invalidInventory(`This line is past the limit of ${LONGEST_LINE} characters.`, 'Use group_vars.', place)
    }
    withPlace(place, () => {
      if (SECTION.test(line) || /^\[.*\]$/.test(line)) section = openSection(tree, line, awaited, place)
      else if (section.kind === 'hosts') readHosts(tree, section.group, line)
      else if (section.kind === 'vars') readGroupVariable(tree, section.group, line)
      else readChild(tree, section.group, line, awaited, place)
    })
  }
  for (const [name, { place }] of awaited) {
    const declared = [...tree.groups.keys()].filter((group) => !awaited.has(group))
    const hint = `${didYouMean(name, declared)} If not, add a [${name}] section; it may be empty.`
    throw invalidInventory(`The group \`${name}\` is never declared.`, hint, place)
  }
}

function openSection(tree: Tree, line: string, awaited: Awaited, place: Place): { group: Group; kind: string } {
  const [, name, kind = 'hosts'] = SECTION.exec(line) ?? []
  if (name === undefined) {
    const hint = 'Write [group], [group:vars] or [group:children], without spaces.'
    throw invalidInventory('This section header is malformed.', hint)
  }
  if (!KINDS.includes(kind)) throw invalidInventory(`\`:${kind}\` is not a kind of section.`, didYouMean(kind, KINDS)!)
  if (kind === 'vars' && !tree.groups.has(name) && !awaited.has(name)) awaited.set(name, { place, parents: [] })
  const group = tree.group(name)
  if (kind !== 'vars') {
    for (const parent of awaited.get(name)?.parents ?? []) tree.addChild(parent, group)
    awaited.delete(name)
  }
  return { group, kind }
}

function readHosts(tree: Tree, group: Group, line: string): void {
  const [entry = '', ...assignments] = splitShellWords(line, { comments: true })
  const { names, port } = expandHostEntry(entry)
  const pairs = assignments.map((word, index) => {
    const pair = readAssignment(tree, word)
    if (pair) return pair
    // The word is not shown: it may be the second half of a password.
    const hint = 'Quote a value that holds spaces, put none around =, and start a comment with #.'
    throw invalidInventory(`Word ${index + 2} of this line is not key=value.`, hint)
  })
  for (const name of names) tree.setVars(tree.addHost(name, group, port), Object.fromEntries(pairs))
}

function readGroupVariable(tree: Tree, group: Group, line: string): void {
  const pair = readAssignment(tree, line, (part) => part.trim())
  if (!pair) throw invalidInventory('This line is not key=value.', `Hosts go under [${group.name}].`)
  const [name, value] = pair
  if (CONNECTION_SETTING.test(name) && /\s[#;]/.test(String(value))) {
    throw invalidInventory(`The comment would become part of ${name}.`, 'Put it on a line of its own.')
  }
  tree.setVars(group, { [name]: value })
}

function readAssignment(
  tree: Tree,
  text: string,
  tidy = (part: string) => part,
): [name: string, value: unknown] | undefined {
  const equals = text.indexOf('=')
  if (equals < 1) return undefined
  const value = typeIniValue(tidy(text.slice(equals + 1)))
  if (tree.source.isFromVault) rememberVaultValues(value)
  return [tidy(text.slice(0, equals)), value]
}

function readChild(tree: Tree, parent: Group, line: string, awaited: Awaited, place: Place): void {
  const name = /^([^:\]\s]+)\s*(?:#.*)?$/.exec(line)?.[1]
  if (name === undefined) {
    throw invalidInventory('This line is not a group name.', `List one group a line. Hosts go under [${parent.name}].`)
  }
  if (tree.groups.has(name)) tree.addChild(parent, tree.group(name))
  else if (awaited.has(name)) awaited.get(name)!.parents.push(parent)
  else awaited.set(name, { place, parents: [parent] })
}
