import { dirname, join, resolve } from 'node:path'
import { isDict, unique, type Dict } from '#lib/data.ts'
import { isError, NodemendError } from '#lib/errors.ts'
import type { Traits } from '#protocol/spec.ts'
import { kindOf } from '../../files/disk.ts'
import { rememberNamedSecrets, type UnreadSecret } from '../../files/written-secrets.ts'
import { loadYamlFile } from '../../files/yaml.ts'
import { findIn } from '../../playbook/find-file.ts'
import type { Keywords, Play, PlayItem } from '../../playbook/model.ts'
import { LazyMapping, readSecretsAhead, render, Scope, toText, type Layer } from '../../template/index.ts'
import { withImplied } from './implied-variables.ts'
import { roleNames, roleVariables } from './role-variables.ts'
import { isActive, type Batch, type BlockContext, type HostState, type Run } from './state.ts'

type Known = Pick<Run, 'inventory' | 'settings'> &
  Partial<Pick<Run, 'hosts' | 'facts' | 'answers' | 'playbook' | 'preview' | 'io'>>

const data = (values: Dict): Layer => ({ values, templated: false })
const written = (values: Dict): Layer => ({ values, templated: true })
const runLayers = new WeakMap<object, Layer>()
const ownLayers = new WeakMap<object, Map<string, Layer>>()
const batchLayers = new WeakMap<Batch, Layer>()
const taskLayers = new WeakMap<Keywords, Layer>()
const varsFiles = new Map<string, Dict>()
/** The secrets of each written layer: all that take work to read, and those that each viewer still waits for. */
const unreadSecrets = new WeakMap<Dict, { all: UnreadSecret[]; waiting: Map<string, UnreadSecret[]> }>()

/** What a task sees on a host, in Ansible's order of precedence. */
export function taskScope(
  { batch, vars }: Pick<BlockContext, 'batch' | 'vars'>,
  name: string,
  node: Pick<PlayItem, 'keywords' | 'place'>,
): Scope {
  const { run, play, exported } = batch
  const { roles, params, vars: own } = node.keywords
  const host = run.hosts.get(name)
  const allRoles = [...exported, ...roles]
  const lower = [written(play.roleDefaults), ...allRoles.map((role) => written(role.defaults))]
  lower.push(written(run.inventory.varsOf(name)), data(factsOf(run, name)), written(play.vars), ...givenTo(run, play))
  const upper = [written(play.roleVars), ...allRoles.map((role) => written(role.vars)), ...own.map(written)]
  upper.push(written(host?.included ?? {}), data(host?.set ?? {}), ...params.map(written), ...vars.map(data))
  upper.push(
    written(run.settings.extraVars),
    runLayer(run),
    batchLayer(batch),
    hostLayer(run, name),
    taskLayer(node, play),
  )
  const searchPath = searchPathOf(node, play)
  const files = play.varsFiles.length > 0 ? varsFileLayers(batch, name, lower, upper) : []
  const layers = [...lower, ...files, ...upper]
  const given = scopeFor(`${name} in ${play.place.file}:${play.place.line}`, layers, searchPath)
  return withImplied(given, layers, { run, play, host: name, keywords: node.keywords })
}

export function searchPathOf({ keywords, place }: Pick<PlayItem, 'keywords' | 'place'>, play: Play): string[] {
  return [...keywords.roles.map(({ dir }) => dir).reverse(), dirname(place.file), play.dir]
}

/** What is known of a host outside any play. */
export function hostScope(run: Known, name: string, fromPlaybook: Dict = {}): Scope {
  return scopeFor(name, hostLayers(run, name, fromPlaybook), [process.cwd()])
}

function hostLayers(run: Known, name: string, fromPlaybook: Dict = {}): Layer[] {
  const host = run.hosts?.get(name)
  const made = [data(factsOf(run, name)), ...(host ? [written(host.included), data(host.set)] : [])]
  const layers = [written(run.inventory.varsOf(name)), ...made, data(fromPlaybook), written(run.settings.extraVars)]
  return [...layers, runLayer(run), hostLayer(run, name)]
}

/** For a play's own keywords, such as `hosts` and `serial`. */
export function playScope(run: Known, play: Play): Scope {
  const lower = [written(play.roleDefaults), written(play.vars), ...givenTo(run, play)]
  const upper = [
    written(play.roleVars),
    written(run.settings.extraVars),
    runLayer(run),
    data({ playbook_dir: play.dir }),
  ]
  return scopeFor('', [...lower, ...readVarsFiles(play, lower, upper), ...upper], [play.dir])
}

/** Takes in what set_fact or include_vars gives, at the precedence of that module. */
export function storeVariables(host: HostState, { sets }: Traits, variables: Dict): void {
  const entries = Object.entries(variables).filter(([name]) => name !== '__proto__')
  if (sets === 'file') unreadSecrets.delete(host.included)
  Object.assign(sets === 'file' ? host.included : host.set, Object.fromEntries(entries))
}

export function loadVariables(path: string): Dict {
  const content = loadYamlFile(path) ?? {}
  if (isDict(content)) return content
  throw new NodemendError('invalid-playbook', 'A variables file must be a mapping', {
    place: { file: path },
    hint: 'Write it as `name: value` lines.',
  })
}

/** Has the secrets of the layers masked, as this viewer (a host in a play, say) would get them. */
function scopeFor(viewer: string, layers: Layer[], searchPath: string[]): Scope {
  const scope = new Scope(layers, { searchPath })
  for (const { values, templated } of layers) {
    if (!templated) continue
    if (!unreadSecrets.has(values)) unreadSecrets.set(values, { all: rememberNamedSecrets(values), waiting: new Map() })
    const { all, waiting } = unreadSecrets.get(values)!
    if (all.length > 0) waiting.set(viewer, readSecretsAhead(waiting.get(viewer) ?? all, scope))
  }
  return scope
}

function runLayer(run: Known): Layer {
  const { inventory, settings, playbook } = run
  if (runLayers.has(run)) return runLayers.get(run)!
  const hostvars = (name: string) =>
    inventory.hasHost(name) ? new Scope(hostLayers(run, name), { searchPath: [process.cwd()] }).asMapping() : undefined
  const members = (name: string) => (inventory.tree.groups.has(name) ? inventory.hostsOf(name) : undefined)
  const layer = data({
    hostvars: new LazyMapping(() => inventory.hostNames, hostvars),
    groups: new LazyMapping(() => inventory.groupNames(), members),
    playbook_dir: playbook?.path ? dirname(playbook.path) : process.cwd(),
    ansible_check_mode: settings.check || run.preview !== undefined,
    ansible_diff_mode: settings.diff,
    ansible_verbosity: run.io?.verbosity ?? 0,
    ansible_forks: settings.forks,
    ansible_limit: settings.limit,
    ansible_run_tags: settings.tags.length > 0 ? settings.tags : ['all'],
    ansible_skip_tags: settings.skipTags,
    ansible_inventory_sources: settings.inventory,
    ansible_config_file: settings.configFile ?? null,
    ansible_playbook_python: 'python3',
    ansible_version: { full: '2.19.3', string: '2.19.3', major: 2, minor: 19, revision: 3 },
  })
  runLayers.set(run, layer)
  return layer
}

function batchLayer(batch: Batch): Layer {
  if (batchLayers.has(batch)) return batchLayers.get(batch)!
  const names = (hosts: HostState[]) => hosts.map(({ name }) => name)
  const active = (hosts: HostState[]) => names(hosts.filter((host) => isActive(host) && !batch.ended.has(host)))
  const roles = () => roleNames([...batch.play.roles, ...batch.includedRoles])
  const layer = data({
    playbook_dir: batch.play.dir,
    ansible_play_name: batch.play.name,
    get ansible_play_hosts_all() {
      return names(batch.playHosts)
    },
    get ansible_play_hosts() {
      return active(batch.playHosts)
    },
    get ansible_play_batch() {
      return active(batch.hosts)
    },
    get play_hosts() {
      return active(batch.hosts)
    },
    get role_names() {
      return roles().own
    },
    get ansible_play_role_names() {
      return roles().own
    },
    get ansible_dependent_role_names() {
      return roles().dependent
    },
    get ansible_role_names() {
      return roles().all
    },
  })
  batchLayers.set(batch, layer)
  return layer
}

/** Kept, since every task and every look into `hostvars` needs it, and an object with getters is slow to make. */
function hostLayer(run: Known, name: string): Layer {
  const layers = ownLayers.get(run) ?? ownLayers.set(run, new Map()).get(run)!
  if (layers.has(name)) return layers.get(name)!
  const layer = data({
    inventory_hostname: name,
    inventory_hostname_short: /^[\d.]+$/.test(name) ? name : name.split('.')[0],
    get ansible_facts() {
      return factsOf(run, name).ansible_facts ?? {}
    },
    get group_names() {
      return run.inventory.groupsOf(name)
    },
  })
  layers.set(name, layer)
  return layer
}

function taskLayer(node: Pick<PlayItem, 'keywords' | 'place'>, play: Play): Layer {
  const { keywords } = node
  if (!taskLayers.has(keywords))
    taskLayers.set(
      keywords,
      data({ ...roleVariables(keywords.roles), ansible_search_path: unique(searchPathOf(node, play)) }),
    )
  return taskLayers.get(keywords)!
}

/** The answers to its prompts, and the item of its import's loop. */
function givenTo({ answers }: Known, play: Play): Layer[] {
  const { round } = play
  return [...(answers?.get(round?.of ?? play) ?? []), ...(round ? [data({ play_item: round.item })] : [])]
}

function factsOf(run: Known, name: string): Dict {
  return (run.hosts?.get(name) ?? run.facts?.atStart(name))?.gathered ?? {}
}

/** Kept per host, unless a file's name waits for facts that are not there yet. */
function varsFileLayers(batch: Batch, name: string, lower: Layer[], upper: Layer[]): Layer[] {
  const layers = batch.varsFiles.get(name) ?? readVarsFiles(batch.play, lower, upper)
  if (layers.length === batch.play.varsFiles.length) batch.varsFiles.set(name, layers)
  return layers
}

function readVarsFiles(play: Play, lower: Layer[], upper: Layer[]): Layer[] {
  const layers: Layer[] = []
  const folders = [join(play.dir, 'vars'), play.dir]
  for (const entry of play.varsFiles) {
    try {
      const names = [render(entry, new Scope([...lower, ...layers, ...upper], { searchPath: [play.dir] }))]
        .flat()
        .map(toText)
      const exists = (name: string) => folders.some((folder) => kindOf(resolve(folder, name)) === 'file')
      const path = findIn(folders, names.find(exists) ?? names[0] ?? '', 'variables file', play.place)
      if (!varsFiles.has(path)) varsFiles.set(path, loadVariables(path))
      layers.push(written(varsFiles.get(path)!))
    } catch (error) {
      if (!isError(error, 'undefined-variable')) throw error
    }
  }
  return layers
}
