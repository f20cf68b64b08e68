// Checks the variables of a run against those that its playbook declares, before any host is contacted.
import { readFileSync } from 'node:fs'
import { distance } from 'fastest-levenshtein'
import { isDict, type Dict } from '#lib/data.ts'
import { badUsage, NodemendError } from '#lib/errors.ts'
import { declaredVariables } from '../playbook/argument-specs.ts'
import { isDeferred } from '../playbook/fields.ts'
import { leavesOf, type Include, type Play, type Playbook, type Task, type Variable } from '../playbook/model.ts'
import { maskData } from '../secrets/index.ts'
import { hasTemplate, render, toText } from '../template/index.ts'
import { leniently } from './executor/keywords.ts'
import type { RunInput } from './executor/state.ts'
import { hostScope } from './executor/variables.ts'
import { sourceOf } from './secrets-ahead.ts'

/** The keys of a task under which text is an expression even without braces. */
const EXPRESSIONS = ['condition', 'changedWhen', 'failedWhen', 'until', 'that', 'var']

export interface Given extends RunInput {
  playbook: Playbook
}

/** Refuses a misspelt name in -e, a value of the wrong type, and a hook that does not load. */
export function checkVariables(given: Given, hosts: string[]): void {
  const { playbook, inventory, settings } = given
  const variables = declaredVariables(playbook)
  if (variables.length === 0) return
  const hostVars = hosts.map((host) => inventory.varsOf(host))
  const tasks = playbook.plays.map((play) => tasksIn(loadTasks(given, play, hosts, variables), play))
  checkNames(given, variables, hostVars, tasks)
  for (const play of playbook.plays) {
    for (const { variables, keywords } of play.declared) {
      const fromRoles = keywords.roles.map(({ vars }) => vars)
      const upper = [play.vars, ...fromRoles, ...keywords.vars, ...keywords.params, settings.extraVars]
      for (const variable of variables) {
        const layer = upper.findLast((values) => Object.hasOwn(values, variable.name))
        if (layer) checkValue(variable, layer, '')
        else if (play.varsFiles.length === 0)
          hosts.forEach((host, index) => checkValue(variable, hostVars[index]!, ` of ${host}`))
      }
    }
  }
}

/** Only for the first play, since an earlier one or a file may set what a later one needs. */
export function requireVariables({ playbook, inventory, settings }: Given, hosts: string[]): void {
  const { spec, vars, varsFiles, roleDefaults, roleVars } = playbook.plays[0]!
  if (!spec || varsFiles.length > 0) return
  const layers = [settings.extraVars, vars, roleVars, roleDefaults, ...hosts.map((host) => inventory.varsOf(host))]
  const missing = spec.variables.find(
    ({ name, required }) => required && layers.every((each) => [each[name] ?? ''].flat().every((item) => item === '')),
  )
  if (!missing) return
  throw new NodemendError('usage', `${playbook.name} needs the variable \`${missing.name}\``, {
    hint: `Add \`-e ${missing.name}=...\`. ${missing.about}`,
  })
}

function checkValue({ name, type, isPath }: Variable, values: Dict, owner: string): void {
  const value = values[name]
  if (value === undefined || value === null || (isPath && value === '')) return
  // A template is left to the module that takes it.
  if (isDeferred(value) || type.schema.safeParse(value).success) return
  const shown = maskData({ [name]: value })[name]
  const items = typeof shown === 'string' ? shown.split(',') : [shown].flat()
  throw new NodemendError('usage', `\`${name}\`${owner} must be ${type.name}, not ${JSON.stringify(shown)}`, {
    hint: type.hint?.(items.find((item) => !type.schema.safeParse(item).success) ?? shown),
  })
}

/** A name is the user's own if a task or another variable uses it, or if it is like no declared name. */
function checkNames({ playbook, settings, io }: Given, variables: Variable[], hostVars: Dict[], tasks: unknown): void {
  const declared = variables.map(({ name }) => name)
  const inInventory = new Set(hostVars.flatMap((vars) => Object.keys(vars)))
  let used: Set<string> | undefined
  const isUsed = (name: string) =>
    (used ??= new Set(wordsIn([tasks, playbook.plays, hostVars, settings.extraVars]))).has(name)
  for (const name of new Set([...Object.keys(settings.extraVars), ...inInventory])) {
    if (declared.includes(name) || /^(?:ansible|nodemend)_/.test(name)) continue
    const isExtra = !inInventory.has(name)
    const misspelt = declared.find((known) => isNearMiss(name, known))
    const meant = misspelt ?? declared.find((known) => isExtra && known.endsWith(`_${name}`))
    if (!meant || isUsed(name)) continue
    const message = `${playbook.name} has no variable \`${name}\`${isExtra ? '' : ', which the inventory sets'}`
    const guess = `Did you mean \`${meant}\`?`
    const hint = `${guess} If it is your own, give it a value in the inventory too.`
    if (isExtra && misspelt) throw badUsage(message, hint)
    io.emit({ type: 'warning', message: `${message}. ${guess}` })
  }
}

/** Case, separators, plurals and the order of words aside, it has one typo, or two in a long name. */
function isNearMiss(name: string, known: string): boolean {
  const [a, b] = [name, known].map((text) =>
    text
      .toLowerCase()
      .replace(/s\b|s(?=_)/g, '')
      .replace(/[^a-z0-9]/g, ''),
  ) as [string, string]
  const sorted = (text: string) => text.split('').sort().join('')
  const typos = Math.min(distance(a, b), distance(name.toLowerCase(), known))
  return sorted(a) === sorted(b) || typos <= (known.length < 9 ? 1 : 2)
}

/** With the tasks of each include whose target is known by now, as that of a hook is. */
function loadTasks(given: Given, play: Play, hosts: string[], variables: Variable[]): (Task | Include)[] {
  const found = new Set(leavesOf([...play.sections.flat(), ...play.handlers]))
  const files = new Set<string>()
  for (const node of found) {
    if (node.type !== 'include') continue
    const named = variables.find(({ name, isPath }) => isPath && wordsIn(node.target).includes(name))
    for (const host of hasTemplate(node.target) ? hosts : hosts.slice(0, 1)) {
      const target = leniently(() => toText(render(node.target, hostScope(given, host))))
      if (!target || files.has(target) || (named && givenValues(given, named.name, [host]).length === 0)) continue
      files.add(target)
      // A broken hook must show now, and not when a node is already down.
      const loaded = named ? node.load(target) : leniently(() => node.load(target))
      for (const inner of loaded ? leavesOf([...loaded.nodes, ...loaded.handlers]) : []) found.add(inner)
    }
  }
  return [...found]
}

/** What -e or the inventory makes of a variable on these hosts. */
export function givenValues({ inventory, settings }: Given, name: string, hosts: string[]): unknown[] {
  return hosts.map((host) => settings.extraVars[name] ?? inventory.varsOf(host)[name]).filter(Boolean)
}

/** Each task, with the text of its template file if it has one. */
function tasksIn(nodes: (Task | Include)[], play: Play): unknown[] {
  return nodes.map((node) => {
    if (node.type !== 'task' || node.spec.file !== 'renders') return node
    const path = leniently(() => sourceOf(node, play, 'templates', node.args.src))
    return [node, path && readFileSync(path, 'utf8')]
  })
}

/** The words of all templates and conditions in a value. */
function wordsIn(value: unknown, isExpression = false): string[] {
  if (typeof value === 'string') {
    const code = isExpression ? value : (value.match(/\{[{%].*?[%}]\}/gs) ?? []).join(' ')
    return code.match(/\w+/g) ?? []
  }
  if (Array.isArray(value)) return value.flatMap((item) => wordsIn(item, isExpression))
  const entries = isDict(value) ? Object.entries(value).filter(([key]) => key !== 'spec' && key !== 'declared') : []
  return entries.flatMap(([key, item]) => wordsIn(item, EXPRESSIONS.includes(key)))
}
