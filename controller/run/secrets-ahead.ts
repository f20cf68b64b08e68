import { dirname } from 'node:path'
import type { Dict } from '#lib/data.ts'
import { rememberNamedSecrets } from '../files/written-secrets.ts'
import { loadAnsibleConfig } from '../inventory/config.ts'
import { loadInventory } from '../inventory/index.ts'
import type { RunSettings } from '../model/options.ts'
import { findIn, sourceFolders } from '../playbook/find-file.ts'
import { loadPlaybook } from '../playbook/index.ts'
import { leavesOf, type Include, type Play, type Task } from '../playbook/model.ts'
import { isSecretName, metSecrets } from '../secrets/index.ts'
import type { RunRecord } from '../store/history.ts'
import {
  hasTemplate,
  readSecretsAhead,
  render,
  renderFile,
  toText,
  withoutEffects,
  type Scope,
} from '../template/index.ts'
import { flagOf, leniently } from './executor/keywords.ts'
import { roundsOf } from './executor/loops.ts'
import type { Run } from './executor/state.ts'
import { hideFileOf } from './executor/task-secrets.ts'
import { hostScope, loadVariables, playScope, searchPathOf } from './executor/variables.ts'

/** Learns what later tasks will bring, as far as no host is needed for it, since an earlier diff may show it. */
export function rememberSecretsAhead(given: Pick<Run, 'playbook' | 'inventory' | 'settings'>): void {
  for (const play of given.playbook.plays) {
    withoutEffects(() => {
      const scope = leniently(() => playScope(given, play))
      if (!scope) return
      for (const task of tasksOf(play)) if (task.type === 'task') leniently(() => lookAhead(task, play, scope))
    })
  }
}

/**
 * For a run that kept no mask log. It had none if its playbook is unchanged, if no secret is to be found in that or in
 * the inventory, and if every variable that its tasks use is still there to be looked at.
 */
export function provesToHaveNoSecrets(record: RunRecord, settings: RunSettings): boolean {
  const proves = () => {
    const { path, digest } = record.playbook
    const playbook = loadPlaybook(path, { ...loadAnsibleConfig(), extraVars: settings.extraVars })
    const given = { playbook, settings, inventory: loadInventory(settings.inventory, { playbookDir: dirname(path) }) }
    rememberSecretsAhead(given)
    const isOpenToView = playbook.plays.every((play) => {
      const fromPlay = playScope(given, play)
      const unread = play.varsFiles.some(hasTemplate)
      return (
        !unread &&
        record.hosts.every((host) => {
          const scope = hostScope(given, host).with({ values: variablesOf(fromPlay), templated: false })
          return tasksOf(play).every((task) => task.type === 'task' && rendersWhole(task, play, scope))
        })
      )
    })
    return isOpenToView && playbook.digest === digest && record.withheld.length === 0 && !metSecrets()
  }
  return leniently(() => withoutEffects(proves)) ?? false
}

function lookAhead(task: Task, play: Play, scope: Scope): void {
  const { spec, args, keywords } = task
  readSecretsAhead(rememberNamedSecrets(args), scope)
  const isHidden = flagOf(keywords.noLog, scope, 'no_log')
  if (isHidden) hideFileOf(task, { path: render(args.dest ?? args.path, scope) })
  if (spec.sets !== 'file' || args.file === undefined) return
  const values = loadVariables(sourceOf(task, play, 'vars', render(args.file, scope)))
  readSecretsAhead(rememberNamedSecrets(values, isHidden), scope.with({ values, templated: true }))
}

/** Throws if a variable or a file is missing. */
function rendersWhole(task: Task, play: Play, outer: Scope): boolean {
  const { spec, args, keywords, loop, register = '' } = task
  if (keywords.noLog || isSecretName(register) || spec.sets === 'file') return false
  const layers = [...keywords.roles.flatMap((role) => [role.defaults, role.vars]), ...keywords.vars, ...keywords.params]
  const scope = layers.reduce((inner, values) => inner.with({ values, templated: true }), outer)
  for (const values of loop ? (roundsOf({ ...task, loop }, scope) ?? []) : [{}]) {
    const itemScope = scope.with({ values, templated: false })
    const [{ src }] = render([args, task.argsTemplate], itemScope) as [Dict]
    if (spec.file === 'renders') renderFile(sourceOf(task, play, 'templates', src), itemScope)
  }
  return true
}

function variablesOf(scope: Scope): Dict {
  const names = scope.names().filter((name) => name !== 'hostvars')
  return Object.fromEntries(names.map((name) => [name, leniently(() => scope.get(name))]))
}

export function sourceOf(task: Task, play: Play, folder: string, name: unknown): string {
  return findIn(sourceFolders(searchPathOf(task, play), folder), toText(name), 'source file', task.place)
}

/** An include stands for itself only where its tasks are not known yet. */
export function tasksOf({ sections, handlers }: Play): (Task | Include)[] {
  const entered = new Set<string>()
  const expand = (node: Task | Include): (Task | Include)[] => {
    if (node.type === 'task' || hasTemplate(node.target)) return [node]
    const place = JSON.stringify(node.place)
    if (entered.has(place)) return []
    entered.add(place)
    const loaded = leniently(() => node.load(toText(node.target)))
    return loaded ? leavesOf([...loaded.nodes, ...loaded.handlers]).flatMap(expand) : [node]
  }
  return leavesOf([...sections.flat(), ...handlers]).flatMap(expand)
}
