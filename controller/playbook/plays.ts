import { dirname, join, resolve } from 'node:path'
import type { Dict } from '#lib/data.ts'
import type { NodemendError, Place } from '#lib/errors.ts'
import { didYouMean } from '#lib/suggest.ts'
import { hasTemplate } from '../template/index.ts'
import { declareForPlay, defaultsOf } from './argument-specs.ts'
import { checkValue } from './arguments.ts'
import { loadEntry } from './branches.ts'
import { findByFlatPath } from './bundled.ts'
import { enter, importTarget, newPlayParts, type Context, type PlayParts } from './context.ts'
import { Fields, invalid, isDeferred, isTemplate, itemsOf, oneOrMore, wrongShape, type Field } from './fields.ts'
import { findIn, findInCollections } from './find-file.ts'
import { findSpec, searchOf, shortName } from './find-module.ts'
import { asHandlers } from './handlers.ts'
import { GATHER_OPTIONS, KEYWORDS, readKeywords } from './keywords.ts'
import { ORDERS, STRATEGIES, type Play, type PlaySpec, type Task } from './model.ts'
import { specWith } from './modules.ts'
import { goOnAfter, inBranch, passOver, refuse, strictly, unlessFaulty } from './problems.ts'
import { asPrompts } from './prompts.ts'
import { asAnything, asFlag, asNumber, asPluginName, asText, asVariables, asVariablesFile } from './readers.ts'
import { loadRoleEntries } from './roles.ts'
import { loadTasks } from './tasks.ts'

/** The plays of a file and of those it imports. `importVars` are the `vars` of the imports that led here. */
export function loadPlays(file: string, from: Place, outer: Context, importVars: Dict = {}): Play[] {
  const context = enter(outer, file, from)
  context.sources.folders.add(dirname(file))
  const entries = itemsOf(context.sources.read(file), 'A playbook')
  if (entries.length === 0) throw invalid('This playbook has no plays', { file }, 'Start one with `- hosts: all`.')
  let spec: PlaySpec | undefined
  const load = (entry: Field) => {
    const fields = new Fields(entry, 'A play')
    const imported = fields.left.find(({ key }) => shortName(key) === 'import_playbook')
    const inner = { ...context, play: { ...newPlayParts(dirname(file)), spec } }
    if (imported) return loadEntry(fields, () => importPlaybook(fields, imported, inner, importVars))
    const play = loadPlay(fields, inner, importVars)
    spec = play.spec
    return play
  }
  return entries.flatMap((entry) => goOnAfter(() => load(entry)) ?? [])
}

function importPlaybook(fields: Fields, target: Field, context: Context, importVars: Dict): Play[] {
  fields.take(target.key)
  // Only a label for whoever reads the file.
  fields.take('name')
  context.play.vars = { ...fields.read('vars', asVariables), ...importVars }
  const loop = fields.read('loop', ({ value, place }) => ({ items: value, place }))
  const keywords = readKeywords(fields, KEYWORDS.importPlaybook, context)
  for (const { key } of fields.left.filter((field) => KEYWORDS.apply.includes(field.key)))
    fields.read(key, (field) => passOver(field, 'an import hands only `when`, `tags` and `vars` to its plays'))
  fields.refuseRest('import_playbook', KEYWORDS.importPlaybook)
  const { dir, spec } = context.play
  const name = importTarget(target, context)
  const file =
    findByFlatPath(resolve(dir, name)) ??
    findInCollections('playbooks', name, searchOf(context)) ??
    findIn([dir, ...(spec?.original ? [spec.original] : [])], name, 'playbook', target.place)
  const plays = loadPlays(file, target.place, { ...context, keywords }, context.play.vars)
  if (!loop) return plays
  const inner = plays.find((play) => play.loop)?.loop
  if (inner) throw invalid('This import is already inside a `loop` of plays', inner.place, 'Keep one of the two loops.')
  return plays.map((play) => Object.assign(play, { loop }))
}

export function loadPlay(fields: Fields, outer: Context, importVars: Dict): Play {
  const parts = outer.play
  parts.vars = { ...fields.read('vars', asVariables), ...importVars }
  const context = { ...outer, keywords: readKeywords(fields, KEYWORDS.play, outer) }
  for (const stray of fields.left) if (!KEYWORDS.play.includes(stray.key)) refuse(mistypedKey(stray))
  const asksForFacts = fields.has('gather_facts')
  const first = [...gatherFacts(fields, context), ...declareForPlay(fields, context)]
  return { ...strictly(() => readPlay(fields, first, context), parts.spec?.original !== undefined), asksForFacts }
}

function readPlay(fields: Fields, first: Task[], context: Context): Play {
  const { place } = fields
  const parts = context.play
  const hosts = fields.take('hosts')
  if (!hosts) throw invalid('This play has no `hosts`', place, 'Add `hosts: all`, or name a group.')
  const patterns = oneOrMore(hosts).map(asText)
  if (!patterns.some((pattern) => pattern.trim()))
    throw invalid('`hosts` is empty', hosts.place, 'Name a group, or `all`.')

  const varsFiles = fields.read('vars_files', oneOrMore)?.map((entry) => asVarsFile(entry, context)) ?? []
  const tasksOf = (key: string) => loadTasks(fields.take(key), context)
  const sections = [first, tasksOf('pre_tasks')]
  const roleNodes = itemsOf(fields.take('roles')).flatMap((entry) => {
    const loaded = loadRoleEntries([entry], context)
    parts.roles.push(...loaded.map(({ role }) => role))
    return loaded.flatMap(({ nodes }) => nodes)
  })
  sections.push([...roleNodes, ...tasksOf('tasks')], tasksOf('post_tasks'))
  const handlers = asHandlers(loadTasks(fields.take('handlers'), { ...context, inHandlers: true }), context)
  if (context.sources.options.errorOnMissingHandler !== false) checkNotifications(parts)
  const shared = parts.roles.filter(({ isPrivate }) => !isPrivate)

  return {
    name: fields.read('name', asText) ?? patterns.join(','),
    place,
    dir: parts.dir,
    hosts: Array.isArray(hosts.value) ? patterns : patterns[0],
    vars: parts.vars,
    varsFiles,
    roles: parts.roles,
    roleDefaults: Object.assign(defaultsOf(parts.spec?.variables), ...shared.map(({ defaults }) => defaults)),
    roleVars: Object.assign({}, ...shared.map(({ vars }) => vars)),
    spec: parts.spec,
    declared: parts.declared,
    prompts: fields.read('vars_prompt', asPrompts) ?? [],
    order: fields.read('order', (field) => asOneOf(ORDERS, asText(field), field)),
    strategy: fields.read('strategy', asStrategy),
    serial: fields.read('serial', asSerial),
    maxFailPercentage: fields.read('max_fail_percentage', (field) => asNumber(withoutPercent(field))),
    forceHandlers: fields.read('force_handlers', asFlag),
    sections,
    handlers: [...parts.handlers, ...handlers],
  }
}

function mistypedKey({ key, keyPlace }: Field): NodemendError {
  if (findSpec(key) || key === 'block') {
    return invalid(`\`${key}\` belongs in a task, and this is a play`, keyPlace, "Put the task under a play's `tasks`.")
  }
  const hint = KEYWORDS.task.includes(key)
    ? 'Set it on a block around the tasks.'
    : didYouMean(key, [...KEYWORDS.play, 'import_playbook'])
  return invalid(`A play has no keyword \`${key}\``, keyPlace, hint)
}

function gatherFacts(fields: Fields, { keywords: inherited }: Context): Task[] {
  const setup = specWith('gathersFacts')
  const wanted = fields.read('gather_facts', asFlag) ?? true
  const args = Object.fromEntries(
    GATHER_OPTIONS.flatMap((key) => fields.take(key) ?? []).map((field) => {
      checkValue(setup, field.key, field)
      return [field.key, field.value]
    }),
  )
  if (wanted === false) return []
  const { place } = fields
  const keywords = { ...inherited, tags: ['always'], runOnce: false }
  if (wanted !== true) {
    keywords.vars = [...keywords.vars, { gather_facts: wanted }]
    keywords.when = [...keywords.when, { condition: 'gather_facts | bool', place }]
  }
  return [{ type: 'task', name: 'Gathering Facts', place, keywords, spec: setup, args, listen: [] }]
}

function asVarsFile(entry: Field, { play, sources }: Context): unknown {
  if (Array.isArray(entry.value)) return itemsOf(entry).map(asText)
  const name = asText(entry)
  if (isDeferred(name)) return name
  const find = () => findIn([join(play.dir, 'vars'), play.dir], name, 'variables file', entry.place)
  // An earlier play may write it.
  const path = inBranch(() => unlessFaulty(find))
  if (path) goOnAfter(() => play.fromFiles.push(asVariablesFile(sources.read(path))))
  return name
}

/** Mitogen's strategies are Ansible's own, made faster. */
function asStrategy(field: Field): string {
  return asOneOf(STRATEGIES, asPluginName(field).replace(/^mitogen_/, ''), field)
}

function asOneOf(choices: string[], name: string, field: Field): string {
  if (isTemplate(field) || choices.includes(name)) return name
  throw invalid(`\`${field.key}: ${name}\` is not supported`, field.place, `Use one of: ${choices.join(', ')}.`)
}

function asSerial(field: Field): unknown {
  for (const size of oneOrMore(field)) {
    const valid = isTemplate(size) || /^(?:-?\d+|\d+(?:\.\d+)?%)$/.test(asText(size))
    if (!valid) throw wrongShape(size, 'a count, a percentage or a list of those')
  }
  return asAnything(field)
}

function withoutPercent(field: Field): Field {
  return typeof field.value === 'string' ? { ...field, value: field.value.replace(/%$/, '') } : field
}

function checkNotifications({ notified, answers }: PlayParts): void {
  if (answers.some(hasTemplate)) return
  for (const { field, report } of notified) {
    if (isTemplate(field) || answers.includes(asText(field))) continue
    const name = asText(field)
    const hint = didYouMean(name, answers.filter(Boolean)) ?? "Add it to the play's `handlers`."
    report(invalid(`No handler is called \`${name}\` or listens for it`, field.place, hint))
  }
}
