import { dirname, join } from 'node:path'
import type { Dict } from '#lib/data.ts'
import { NodemendError, tolerating } from '#lib/errors.ts'
import { didYouMean } from '#lib/suggest.ts'
import { expandHostEntry } from '../files/host-names.ts'
import { literalNameOf, selectHosts, splitPattern } from '../files/host-patterns.ts'
import { readInventorySource } from './sources.ts'
import { reachable, Tree, type Group, type Host } from './tree.ts'
import { openVarsFolder, type VarsFolder } from './vars-folder.ts'

const LOCALHOST = ['localhost', '127.0.0.1', '::1']

/** Gives the hosts and groups, and the folders that have their group_vars and host_vars. */
type Read = () => { tree: Tree; directories: string[] }

export function loadInventory(sources: string[], { playbookDir }: { playbookDir?: string } = {}): Inventory {
  return new Inventory(sources, () => {
    const tree = new Tree()
    const directories = sources.flatMap((source) => readInventorySource(tree, source) ?? [])
    tree.source = { vars: {}, isFromVault: false }
    for (const group of tree.groups.values()) tree.ensureParent(group)
    for (const host of tree.hosts.values()) tree.updateUngrouped(host)
    return { tree, directories: playbookDir === undefined ? directories : [...directories, playbookDir] }
  })
}

/** With the group_vars and host_vars beside the playbook, if it is a file. */
export function loadInventoryFor(playbook: { path: string } | undefined, sources: string[]): Inventory {
  return loadInventory(sources, { playbookDir: playbook?.path ? dirname(playbook.path) : undefined })
}

/** Like `select`, for a pattern from the command line. A mistyped name is refused too: `!cp01` would spare nobody. */
export function requireHosts(inventory: Inventory, pattern: string | string[]): string[] {
  const terms = splitPattern(pattern)
  const known = [...inventory.groupNames(), ...inventory.hostNames]
  for (const term of terms) {
    const name = literalNameOf(term)
    if (!name || inventory.hasHost(name) || inventory.tree.groups.has(name)) continue
    const slices = term.endsWith(']') ? ' In a pattern, [0:2] picks from a group by position; it is not a range.' : ''
    const hint = inventory.sources.length === 0 ? 'Name an inventory with -i.' : `${didYouMean(name, known)}${slices}`
    throw new NodemendError('no-hosts', `No host or group is named \`${name}\`.`, { hint })
  }
  const hosts = inventory.selectTerms(terms)
  if (hosts.length > 0) return hosts
  const hint =
    inventory.hostNames.length === 0
      ? 'The inventory is empty. Name one with -i.'
      : `${didYouMean(terms[0] ?? '', inventory.hostNames)} \`nodemend inventory --graph\` shows every host.`
  throw new NodemendError('no-hosts', `No host matches \`${[pattern].flat().join(',')}\`.`, { hint })
}

export class Inventory {
  readonly sources: string[]
  tree = new Tree()
  /** The groups of its sources, without those that a run adds. */
  declaredGroups: string[] = []
  readonly #read: Read
  #groupFolders: VarsFolder[] = []
  #hostFolders: VarsFolder[] = []
  readonly #members = new Map<string, string[]>()
  readonly #vars = new Map<string, Dict>()
  /** What the run has added, which a refresh adds again. */
  readonly #additions: (() => void)[] = []
  #hostNames: string[] | undefined
  /** Stands in for a localhost that the inventory does not list. It is not part of `all`. */
  #implicitLocalhost: Host | undefined

  constructor(sources: string[], read: Read) {
    this.sources = sources
    this.#read = read
    this.refresh()
  }

  /** Reads the sources and their variables afresh. */
  refresh(): void {
    const { tree, directories } = this.#read()
    this.tree = tree
    this.declaredGroups = [...tree.groups.keys()]
    this.#groupFolders = directories.map((directory) => openVarsFolder(tree, join(directory, 'group_vars')))
    this.#hostFolders = directories.map((directory) => openVarsFolder(tree, join(directory, 'host_vars')))
    for (const name of tree.groups.keys()) readAhead(this.#groupFolders, name)
    for (const name of tree.hosts.keys()) readAhead(this.#hostFolders, name)
    this.#hostNames = this.#implicitLocalhost = undefined
    this.#members.clear()
    this.#vars.clear()
    for (const add of this.#additions.splice(0)) tolerating('no-hosts', add)
  }

  /** In the order of their first mention, which is not always that of `hostsOf('all')`. */
  get hostNames(): string[] {
    return (this.#hostNames ??= [...this.tree.hosts.keys()])
  }

  /** True of the implicit localhost too. */
  hasHost(name: string): boolean {
    return this.tree.hosts.has(name) || LOCALHOST.includes(name)
  }

  groupNames(): string[] {
    return [...this.tree.groups.keys()]
  }

  hostsOf(name: string): string[] {
    const group = this.tree.groups.get(name)
    if (!group) return []
    return cached(this.#members, name, () => {
      const hosts = new Set([...reachable([group], 'children')].flatMap((member) => [...member.hosts]))
      if (group === this.tree.all && this.#implicitLocalhost) hosts.delete(this.#implicitLocalhost)
      return [...hosts].map((host) => host.name)
    })
  }

  /** Ansible's `group_names`: sorted, and without `all`. */
  groupsOf(name: string): string[] {
    return this.#groupsAbove(this.#find(name))
      .map((group) => group.name)
      .sort()
  }

  /** A name that the inventory lacks, such as a delegate's, gets the variables of `all`. */
  varsOf(name: string): Dict {
    return cached(this.#vars, name, () => {
      const host = this.#find(name)
      const groups = this.#groupsAbove(host).sort(byPrecedence)
      const groupNames = groups.map((group) => group.name)
      const fromFolders = (folders: VarsFolder[], names: string[]) =>
        folders.flatMap((folder) => names.flatMap(folder)).flatMap((vars) => Object.entries(vars))
      return Object.fromEntries([
        ...[this.tree.all, ...groups].flatMap((group) => [...group.vars]),
        ...fromFolders(this.#groupFolders, ['all']),
        ...fromFolders(this.#groupFolders, groupNames),
        ...(host?.vars ?? []),
        ...fromFolders(this.#hostFolders, [host?.name ?? name]),
      ])
    })
  }

  select(pattern: string | string[]): string[] {
    return this.selectTerms(splitPattern(pattern))
  }

  selectTerms(terms: string[]): string[] {
    const { hosts, groups } = this.tree
    const localhostFor = (name: string) => this.#find(name)?.name
    return selectHosts({ hosts, groups, hostsOf: (group) => this.hostsOf(group), localhostFor }, terms)
  }

  /** For add_host. The name may carry a port. */
  addHost(name: string, groups: string[] = [], vars: Dict = {}): void {
    const { names, port } = expandHostEntry(name)
    this.#additions.push(() => this.addHost(name, [], vars))
    for (const hostName of names) {
      const host = this.tree.hosts.get(hostName) ?? this.tree.addHost(hostName, this.tree.all)
      this.tree.setVars(host, port === undefined ? vars : { ansible_port: port, ...vars })
      for (const group of groups) this.addToGroup(hostName, group)
      this.#hostNames = undefined
      this.#hostChanged(host)
    }
  }

  /** For group_by. */
  addToGroup(name: string, groupName: string, parents: string[] = []): void {
    const host = this.#find(name)
    if (!host) throw new NodemendError('no-hosts', `No host is named \`${name}\`.`, { hint: 'Add it with add_host.' })
    this.#additions.push(() => this.addToGroup(name, groupName, parents))
    const group = this.tree.group(groupName)
    for (const parent of parents.map((parentName) => this.tree.group(parentName))) {
      if (group.parents.has(parent)) continue
      this.tree.addChild(parent, group)
      this.tree.ensureParent(parent)
      this.#vars.clear()
    }
    this.tree.ensureParent(group)
    this.tree.join(host, group)
    this.#hostChanged(host)
  }

  #hostChanged(host: Host): void {
    if (host !== this.#implicitLocalhost) this.tree.updateUngrouped(host)
    this.#members.clear()
    for (const name of [host.name, ...LOCALHOST]) this.#vars.delete(name)
  }

  #find(name: string): Host | undefined {
    const { hosts } = this.tree
    if (hosts.has(name) || !LOCALHOST.includes(name)) return hosts.get(name)
    const listed = LOCALHOST.find((alias) => hosts.has(alias))
    if (listed) return hosts.get(listed)
    return (this.#implicitLocalhost ??= { name, vars: new Map([['ansible_connection', 'local']]), groups: new Set() })
  }

  #groupsAbove(host: Host | undefined): Group[] {
    return [...reachable(host?.groups ?? [], 'parents')].filter((group) => group !== this.tree.all)
  }
}

/** A broken file is refused before the run starts. A vault may belong to hosts that the run leaves alone. */
function readAhead(folders: VarsFolder[], name: string): void {
  tolerating('vault', () => folders.forEach((folder) => folder(name)))
}

function byPrecedence(a: Group, b: Group): number {
  return a.depth - b.depth || a.priority - b.priority || (a.name < b.name ? -1 : 1)
}

function cached<T>(cache: Map<string, T>, key: string, compute: () => T): T {
  if (!cache.has(key)) cache.set(key, compute())
  return cache.get(key)!
}
