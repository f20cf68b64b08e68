import { isDict } from '#lib/data.ts'
import { mistyped } from '#lib/suggest.ts'
import type { Spec } from '#protocol/spec.ts'
import type { Context } from './context.ts'
import { Fields, invalid, wrongShape, type Field } from './fields.ts'
import { findModule, findSpec, type Meaning } from './find-module.ts'
import { isTaskKeyword, KEYWORDS, refuseUnsupported } from './keywords.ts'
import { foundAhead, refuse } from './problems.ts'
import { asText } from './readers.ts'

export interface Call extends Meaning {
  /** The module's name and what follows it. */
  field: Field
  /** It was written as `local_action`. */
  local: boolean
}

const ACTIONS = ['action', 'local_action']

/** Takes the module out of a task, in any of the ways that Ansible lets one name it. */
export function takeCall(fields: Fields, context: Context): Call {
  refuseUnsupported(fields)
  const candidates = fields.left.filter(({ key }) => ACTIONS.includes(key) || !isTaskKeyword(key))
  const calls = candidates.map((given) => {
    const field = ACTIONS.includes(given.key) ? unpackAction(given) : given
    return { ...findModule(field, context), field, local: given.key === 'local_action', given }
  })
  const [first = calls[0], second] = calls.filter(
    ({ isUnheardOf, given }) => !isUnheardOf || ACTIONS.includes(given.key),
  )
  if (!first || (first.isUnheardOf && !isMeantAsModule(first.given, fields, calls.length))) throw noModule(fields)
  if (second) throw secondModule(first.given, second.given)
  fields.take(first.given.key)
  // With a module that is merely not installed, the rest of the playbook may still be of use.
  if (first.fault) (first.isUnheardOf ? refuse : foundAhead)(first.fault)
  return first
}

/** Refuses the first key that no reader has taken. */
export function refuseStrayKeys(fields: Fields, spec: Spec, allowed: string[]): void {
  const [stray] = fields.left
  if (!stray) return
  const { key, keyPlace } = stray
  if (KEYWORDS.task.includes(key)) {
    const hint = spec.name.startsWith('import_')
      ? `Set it on the tasks themselves, or use \`${spec.name.replace('import', 'include')}\` if you need a loop.`
      : 'Set it on the tasks themselves, under `apply`, or on a block around the include.'
    throw invalid(`${spec.name} cannot take \`${key}\``, keyPlace, hint)
  }
  if (Object.hasOwn(spec.args, key)) throw misplacedArgument(spec.name, stray)
  fields.refuseRest('A task', allowed)
}

/** `action: copy src=a dest=b`, or `action: { module: copy, src: a }`. */
function unpackAction(action: Field): Field {
  const { value, place } = action
  if (!isDict(value)) {
    if (typeof value !== 'string') throw wrongShape(action, 'a module and its arguments')
    const [, name = '', rest] = /^\s*((?:\{\{.*?\}\}|\S)*)\s*(.*)$/s.exec(value)!
    return { key: asText({ ...action, value: name }), value: rest, keyPlace: place, place }
  }
  const fields = new Fields(action)
  const module = fields.take('module')
  if (!module) throw invalid(`\`${action.key}\` names no module`, place, 'Add `module: NAME`.')
  return { key: asText(module), value: fields, keyPlace: module.place, place }
}

/** Of several unknown keys, the first may as well be a mistyped keyword. */
function isMeantAsModule({ key }: Field, fields: Fields, unknownKeys: number): boolean {
  if (ACTIONS.includes(key)) return true
  if (fields.has('hosts') || ['rescue', 'always'].includes(key)) return false
  return !keywordLike(key, unknownKeys)
}

function keywordLike(key: string, unknownKeys: number): string | undefined {
  return mistyped(key, ['block', ...(unknownKeys > 1 ? KEYWORDS.task : [])])
}

function noModule(fields: Fields): Error {
  const unknown = fields.left.filter(({ key }) => !isTaskKeyword(key))
  if (fields.has('hosts')) {
    const hint = 'Bring plays in with `import_playbook`, at the top level.'
    return invalid('This is a play, where a task should be', fields.place, hint)
  }
  const [stray] = unknown
  if (!stray) return invalid('This task names no module', fields.place, 'Add one; `nodemend modules` lists them.')
  const { key, keyPlace } = stray
  if (['rescue', 'always'].includes(key))
    return invalid(`\`${key}\` has no \`block\``, keyPlace, 'Indent it as far as its `block`.')
  return invalid(`There is no keyword \`${key}\``, keyPlace, `Did you mean \`${keywordLike(key, unknown.length)}\`?`)
}

function secondModule(first: Field, second: Field): Error {
  if (Object.hasOwn(findSpec(first.key)?.args ?? {}, second.key)) return misplacedArgument(first.key, second)
  const message = `This task calls both \`${first.key}\` and \`${second.key}\``
  return invalid(message, second.keyPlace, 'Start a new task with `- `.')
}

function misplacedArgument(module: string, { key, keyPlace }: Field): Error {
  const hint = `Indent it under \`${module}:\`.`
  return invalid(`\`${key}\` is an argument of ${module}, not a task keyword`, keyPlace, hint)
}
