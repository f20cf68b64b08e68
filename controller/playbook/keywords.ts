import { isDict } from '#lib/data.ts'
import { builtinNames } from '../template/builtins/registry.ts'
import { hasLookup } from '../template/index.ts'
import type { Context } from './context.ts'
import { invalid, isTemplate, oneOrMore, wrongShape, type Field, type Fields } from './fields.ts'
import type { Keywords } from './model.ts'
import { asModuleDefaults } from './module-defaults.ts'
import { here, passOver } from './problems.ts'
import { asAnything, asConditions, asFlag, asLiteral, asNumber, asPluginName, asText, asVariables } from './readers.ts'

/** The keywords of which the innermost setting wins. */
const SETTINGS = {
  become: ['become', asFlag],
  become_user: ['becomeUser', asText],
  become_method: ['becomeMethod', asPluginName],
  become_exe: ['becomeExe', asText],
  become_flags: ['becomeFlags', asText],
  port: ['port', asNumber],
  remote_user: ['remoteUser', asText],
  connection: ['connection', asText],
  check_mode: ['checkMode', asFlag],
  diff: ['diff', asFlag],
  no_log: ['noLog', asFlag],
  ignore_errors: ['ignoreErrors', asFlag],
  ignore_unreachable: ['ignoreUnreachable', asFlag],
  any_errors_fatal: ['anyErrorsFatal', asFlag],
  run_once: ['runOnce', asFlag],
  delegate_to: ['delegateTo', asText],
  delegate_facts: ['delegateFacts', asFlag],
  throttle: ['throttle', asNumber],
  timeout: ['timeout', asNumber],
} as const satisfies Record<string, readonly [keyof Keywords, (field: Field) => unknown]>

/** Ansible's keywords that nodemend lacks, and what to do instead. */
const UNSUPPORTED: Record<string, string> = {
  sudo: 'Use `become`.',
  sudo_user: 'Use `become_user`.',
  include: 'Use `include_tasks`, `import_tasks` or `import_playbook`.',
}

const COMMON = ['name', 'tags', 'vars', 'collections', 'module_defaults', 'debugger']
const INHERITED = [...COMMON, 'when', 'environment', 'notify', ...Object.keys(SETTINGS)]
const LOOP_FORMS = ['loop', ...builtinNames('lookup').map((name) => `with_${name}`)]
export const LOOP_CONTROLS = ['loop_var', 'index_var', 'label', 'pause', 'extended', 'extended_allitems', 'break_when']
export const GATHER_OPTIONS = ['gather_subset', 'gather_timeout', 'fact_path']
const LOOPS = [...LOOP_FORMS, 'loop_control']
export const OF_A_RESULT = ['register', 'changed_when', 'failed_when', 'until', 'retries', 'delay', 'async', 'poll']
const OF_A_CALL = ['args', 'action', 'local_action', 'listen']

/** What may stand where. The loader's suggestions and the JSON Schema are made from this. */
export const KEYWORDS = {
  play: [
    'hosts',
    'vars_files',
    'vars_prompt',
    'roles',
    'pre_tasks',
    'tasks',
    'post_tasks',
    'handlers',
    'user',
    'serial',
    'strategy',
    'order',
    'max_fail_percentage',
    'force_handlers',
    'validate_argspec',
    'gather_facts',
    ...GATHER_OPTIONS,
    ...INHERITED.filter((key) => !['when', 'notify', 'delegate_to', 'delegate_facts'].includes(key)),
  ],
  importPlaybook: ['name', 'import_playbook', 'when', 'tags', 'vars', 'loop'],
  role: [...INHERITED.filter((key) => key !== 'notify'), 'role'],
  block: [...INHERITED, 'block', 'rescue', 'always'],
  apply: INHERITED,
  import: [...INHERITED, ...OF_A_CALL, ...OF_A_RESULT],
  include: [...COMMON, ...LOOPS, ...OF_A_CALL, 'when', 'ignore_errors', 'no_log', 'run_once', 'timeout', 'register'],
  task: [...INHERITED, ...LOOPS, ...OF_A_CALL, ...OF_A_RESULT],
}

export const NO_KEYWORDS: Keywords = { when: [], tags: [], vars: [], params: [], environment: [], roles: [] }

export function isLoopForm(key: string): boolean {
  return key === 'loop' || (key.startsWith('with_') && hasLookup(key.slice('with_'.length)))
}

export function isTaskKeyword(key: string): boolean {
  return KEYWORDS.task.includes(key) || isLoopForm(key)
}

/** Takes those of the allowed keywords that are handed down, and adds them to what the context hands down. */
export function readKeywords(fields: Fields, allowed: string[], context: Context): Keywords {
  refuseUnsupported(fields)
  const read = <T>(key: string, reader: (field: Field) => T) =>
    allowed.includes(key) ? fields.read(key, reader) : undefined
  const outer = context.keywords
  const keywords: Keywords = {
    ...outer,
    when: [...outer.when, ...(read('when', asConditions) ?? [])],
    tags: [...new Set([...outer.tags, ...(read('tags', asTags) ?? [])])],
    vars: [...outer.vars, ...(read('vars', (field) => [asVariables(field)]) ?? [])],
    environment: [...outer.environment, ...(read('environment', asEnvironment) ?? [])],
  }
  // An older name, on a play alone.
  keywords.remoteUser = read('user', asText) ?? outer.remoteUser
  for (const [key, [name, reader]] of Object.entries(SETTINGS)) {
    const value = read<unknown>(key, reader)
    if (value !== undefined) keywords[name] = value
  }
  const notified = read('notify', oneOrMore)
  if (notified) {
    keywords.notify = notified.map(asText)
    context.play.notified.push(...notified.map((field) => ({ field, report: here().report })))
  }
  read('debugger', (field) => asText(field) === 'never' || passOver(field, 'there is no debugger'))
  const collections = read('collections', oneOrMore)?.map(asLiteral)
  if (collections) keywords.collections = [...collections, ...(outer.collections ?? [])]
  const defaults = read('module_defaults', (field) => asModuleDefaults(field, { ...context, keywords }))
  if (defaults) keywords.moduleDefaults = { ...outer.moduleDefaults, ...defaults }
  return keywords
}

export function refuseUnsupported(fields: Fields): void {
  const field = fields.left.find(({ key }) => Object.hasOwn(UNSUPPORTED, key))
  if (field) throw invalid(`\`${field.key}\` is not supported`, field.keyPlace, UNSUPPORTED[field.key])
}

function asTags(field: Field): string[] {
  if (Array.isArray(field.value))
    return oneOrMore(field).flatMap((item) => (Array.isArray(item.value) ? asTags(item) : asText(item)))
  if (isTemplate(field)) return [asText(field)]
  return asText(field)
    .split(',')
    .flatMap((tag) => tag.trim() || [])
}

function asEnvironment(field: Field): unknown[] {
  return oneOrMore(field).map((item) => {
    if (!isDict(item.value) && !isTemplate(item)) throw wrongShape(item, 'a mapping, or a template that gives one')
    return asAnything(item)
  })
}
