import { isDict } from '#lib/data.ts'
import { didYouMean, nearest } from '#lib/suggest.ts'
import type { Spec } from '#protocol/spec.ts'
import { Fields, invalid, wrongShape, type Field } from './fields.ts'
import { KEYWORDS, refuseUnsupported } from './keywords.ts'
import { SPECS } from './modules.ts'
import { asLiteral } from './readers.ts'

/** The collections in which Ansible keeps the modules that nodemend has. */
export const COLLECTIONS = ['ansible.builtin', 'ansible.legacy', 'ansible.posix', 'community.general']

export interface Call {
  spec: Spec
  /** The module's name and what follows it. */
  field: Field
  /** It was written as `local_action`. */
  local: boolean
}

/** Takes the module out of a task, in any of the ways that Ansible lets one name it. */
export function takeCall(fields: Fields): Call {
  refuseUnsupported(fields)
  const calls = fields.left.filter(({ key }) => findSpec(key) ?? ['action', 'local_action'].includes(key))
  const [first, second] = calls
  if (!first) throw noModule(fields)
  if (second) throw secondModule(first, second)
  fields.take(first.key)
  const field = findSpec(first.key) ? first : unpackAction(first)
  return { spec: specNamed(field), field, local: first.key === 'local_action' }
}

export function findSpec(name: string): Spec | undefined {
  return SPECS.get(shortName(name))
}

export function shortName(name: string): string {
  const collection = COLLECTIONS.find((known) => name.startsWith(`${known}.`))
  return collection ? name.slice(collection.length + 1) : name
}

export function specNamed({ key, keyPlace }: Field): Spec {
  const spec = findSpec(key)
  if (spec) return spec
  const hint = `${didYouMean(key.split('.').at(-1)!, SPECS.keys())} \`nodemend modules\` lists them all.`
  throw invalid(`There is no module \`${key}\``, keyPlace, hint)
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
    const [, name = '', rest] = /^\s*(\S*)\s*(.*)$/s.exec(value)!
    return { key: asLiteral({ ...action, value: name }), value: rest, keyPlace: place, place }
  }
  const fields = new Fields(action)
  const module = fields.take('module')
  if (!module) throw invalid(`\`${action.key}\` names no module`, place, 'Add `module: NAME`.')
  return { key: asLiteral(module), value: fields, keyPlace: module.place, place }
}

function noModule(fields: Fields): Error {
  const unknown = fields.left.filter(({ key }) => !KEYWORDS.task.includes(key))
  if (fields.has('hosts')) {
    const hint = 'Bring plays in with `import_playbook`, at the top level.'
    return invalid('This is a play, where a task should be', fields.place, hint)
  }
  const [stray] = unknown
  if (!stray) return invalid('This task names no module', fields.place, 'Add one; `nodemend modules` lists them.')
  if (['rescue', 'always'].includes(stray.key))
    return invalid(`\`${stray.key}\` has no \`block\``, stray.keyPlace, 'Indent it as far as its `block`.')
  const known = [...SPECS.keys(), 'block', ...(unknown.length > 1 ? KEYWORDS.task : [])]
  const match = nearest(stray.key.split('.').at(-1)!, known)!
  const what = SPECS.has(match) ? 'module' : 'keyword'
  const more = what === 'module' ? ' `nodemend modules` lists them all.' : ''
  return invalid(`There is no ${what} \`${stray.key}\``, stray.keyPlace, `Did you mean \`${match}\`?${more}`)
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
