import { isDict, type Dict } from '#lib/data.ts'
import { invalidInventory } from '#lib/errors.ts'
import { runProgram } from '../files/disk.ts'
import { decodeText } from '../files/encoding.ts'
import { parseYaml } from '../files/yaml.ts'
import type { Host, Tree } from './tree.ts'

/** A dynamic inventory: `--list` gives the groups, and `--host NAME` the variables if `_meta` does not. */
export function readScriptSource(tree: Tree, path: string): void {
  const { _meta: meta, ...groups } = runScript(path, ['--list'])
  const hosts = new Set<Host>()
  for (const [name, value] of Object.entries(groups)) {
    const group = tree.group(name)
    const body = Array.isArray(value) ? { hosts: value } : objectOf(value, name)
    const { hosts: members, vars, children, ...unknown } = body
    if ((members ?? vars ?? children) === undefined && Object.keys(unknown).length > 0) {
      throw wrongShape(name, 'an object with hosts, vars or children')
    }
    for (const host of namesOf(members, `${name}.hosts`)) hosts.add(tree.addHost(host, group))
    tree.setVars(group, objectOf(vars, `${name}.vars`))
    for (const child of namesOf(children, `${name}.children`)) tree.addChild(group, tree.group(child))
  }
  const hostvars = meta ? new Map(Object.entries(objectOf(objectOf(meta, '_meta').hostvars, '_meta.hostvars'))) : null
  for (const host of hosts) {
    const vars = hostvars ? hostvars.get(host.name) : runScript(path, ['--host', host.name])
    tree.setVars(host, objectOf(vars, `_meta.hostvars.${host.name}`))
  }
}

function runScript(path: string, args: string[]): Dict {
  const name = `the output of ${path} ${args.join(' ')}`
  return objectOf(parseYaml(decodeText(runProgram(path, args, 'invalid-inventory'), name), name), args.join(' '))
}

function objectOf(value: unknown, what: string): Dict {
  const object = value ?? {}
  if (isDict(object)) return object
  throw wrongShape(what, 'a JSON object')
}

function namesOf(value: unknown, what: string): string[] {
  const names = value ?? []
  if (Array.isArray(names) && names.every((name) => typeof name === 'string' && /^\P{C}+$/u.test(name))) return names
  throw wrongShape(what, 'a list of names')
}

function wrongShape(what: string, expected: string): Error {
  const hint = 'Have it print what `ansible-inventory --list` would, and nothing else.'
  return invalidInventory(`The program's answer for \`${what}\` is not ${expected}.`, hint)
}
