import type { Dict } from '#lib/data.ts'
import { invalidInventory } from '#lib/errors.ts'
import { rememberNamedSecrets } from '../files/written-secrets.ts'

export interface Host {
  name: string
  vars: Map<string, unknown>
  /** The groups that list it themselves. */
  groups: Set<Group>
}

export interface Group {
  name: string
  vars: Map<string, unknown>
  priority: number
  /** The longest way down from `all`. */
  depth: number
  hosts: Set<Host>
  children: Set<Group>
  parents: Set<Group>
}

/** Hosts and groups as the sources declare them. Every map and set keeps their order, which is the order of a run. */
export class Tree {
  readonly hosts = new Map<string, Host>()
  readonly groups = new Map<string, Group>()
  readonly all = this.group('all')
  readonly ungrouped = this.group('ungrouped')
  /** The variables that an encrypted file sets. */
  readonly vaultNames = new Set<string>()
  /** The source being read. */
  source: { vars: Dict; isFromVault: boolean } = { vars: {}, isFromVault: false }

  constructor() {
    this.addChild(this.all, this.ungrouped)
  }

  /** The group of this name, made if it is new. */
  group(name: string): Group {
    let group = this.groups.get(name)
    if (group) return group
    if (name === '' || /\p{C}/u.test(name)) {
      throw invalidInventory('A group name is empty or holds an invisible character.', 'Type the name again.')
    }
    group = { name, vars: new Map(), priority: 1, depth: 0, hosts: new Set(), children: new Set(), parents: new Set() }
    this.groups.set(name, group)
    return group
  }

  /** As in Ansible, only the first mention of a host sets its port. */
  addHost(name: string, group: Group, port?: number): Host {
    let host = this.hosts.get(name)
    if (!host) {
      host = { name, vars: new Map(Object.entries(this.source.vars)), groups: new Set() }
      if (port !== undefined) host.vars.set('ansible_port', port)
      this.hosts.set(name, host)
    }
    this.join(host, group)
    return host
  }

  join(host: Host, group: Group): void {
    group.hosts.add(host)
    host.groups.add(group)
  }

  addChild(parent: Group, child: Group): void {
    if (child === this.all || reachable([parent], 'parents').has(child)) {
      const message = `Making \`${child.name}\` a child of \`${parent.name}\` would put it inside itself.`
      throw invalidInventory(message, 'Remove one link of the loop.')
    }
    parent.children.add(child)
    child.parents.add(parent)
    const deepened = [parent]
    for (const group of deepened) {
      for (const below of group === parent ? [child] : group.children) {
        if (below.depth > group.depth) continue
        below.depth = group.depth + 1
        deepened.push(below)
      }
    }
  }

  setVars(owner: Host | Group, vars: Dict): void {
    this.noteSecrets(vars, this.source.isFromVault)
    for (const [name, value] of Object.entries(vars)) {
      if (name === 'ansible_group_priority' && 'priority' in owner) owner.priority = priorityOf(value)
      else owner.vars.set(name, value)
    }
  }

  noteSecrets(vars: Dict, isFromVault: boolean): void {
    rememberNamedSecrets(vars)
    if (isFromVault) for (const name of Object.keys(vars)) this.vaultNames.add(name)
  }

  /** A group without a parent belongs to `all`. */
  ensureParent(group: Group): void {
    if (group !== this.all && group.parents.size === 0) this.addChild(this.all, group)
  }

  /** `ungrouped` holds exactly the hosts that have no other group. */
  updateUngrouped(host: Host): void {
    if ([...host.groups].every((group) => group === this.all || group === this.ungrouped)) {
      this.join(host, this.ungrouped)
    } else {
      this.ungrouped.hosts.delete(host)
      host.groups.delete(this.ungrouped)
    }
  }
}

/** These groups and all that lie above or below them, nearest first. */
export function reachable(groups: Iterable<Group>, direction: 'parents' | 'children'): Set<Group> {
  const found = new Set(groups)
  for (const group of found) for (const next of group[direction]) found.add(next)
  return found
}

function priorityOf(value: unknown): number {
  if (/^[-+]?\d+$/.test(String(value))) return Number(value)
  throw invalidInventory('ansible_group_priority is not a whole number.', 'Use a number such as 10; the default is 1.')
}
