import { readArguments, valuesOf } from './arguments.ts'
import { refuseStrayKeys, takeCall, type Call } from './call.ts'
import { enter, type Context } from './context.ts'
import {
  asConditions,
  asLiteral,
  asNumber,
  asText,
  asVariableName,
  Fields,
  invalid,
  itemsOf,
  oneOrMore,
  type Field,
} from './fields.ts'
import { INCLUSION_SPECS } from './inclusion-specs.ts'
import { loadInclusion } from './inclusions.ts'
import { KEYWORDS, readKeywords } from './keywords.ts'
import { readLoop } from './loop.ts'
import type { Block, Include, Node, Task } from './model.ts'
import type { Place } from '../../protocol/errors.ts'

export function loadTasks(list: Field | undefined, context: Context): Node[] {
  return itemsOf(list).map((item) => loadNode(item, context))
}

export function loadTaskFile(file: string, from: Place, context: Context): Node[] {
  const inner = enter(context, file, from)
  return itemsOf(context.sources.read(file), 'A task file').map((item) => loadNode(item, inner))
}

/** Blocks and imports among handlers only hand keywords down: each task in them is a handler of its own. */
export function asHandlers(nodes: Node[], context: Context): (Task | Include)[] {
  return nodes.flatMap((node) => {
    if (node.type !== 'block') {
      const role = node.keywords.roles.at(-1)
      context.play.answers.push(node.name, ...node.listen, ...(role ? [`${role.name} : ${node.name}`] : []))
      return node
    }
    if (node.rescue.length + node.always.length === 0) return asHandlers(node.block, context)
    const hint = 'Move the block to a file, and let the handler be an `include_tasks` of that.'
    throw invalid('A block of handlers cannot have `rescue` or `always`', node.place, hint)
  })
}

/** A block that only holds the tasks of an import or a role together. */
export function groupOf(block: Node[], name: string, place: Place, { keywords }: Context): Block {
  return { type: 'block', name, place, keywords, block, rescue: [], always: [] }
}

/** A task of a module, from the keywords that are left beside its call. */
function loadTask(fields: Fields, call: Call, context: Context): Task {
  const { spec, field } = call
  const keywords = readKeywords(fields, KEYWORDS.task, context)
  if (call.local) keywords.delegateTo = 'localhost'
  const conditions = (key: string) => fields.read(key, asConditions)?.map(({ condition }) => condition)
  const until = conditions('until')
  const retries = fields.read('retries', asNumber)
  const delay = fields.read('delay', asNumber) ?? 5
  const extra = fields.take('args')
  const settings = {
    name: fields.read('name', asText) ?? '',
    loop: readLoop(fields),
    register: fields.read('register', asVariableName),
    changedWhen: conditions('changed_when'),
    failedWhen: conditions('failed_when'),
    retry: until || retries !== undefined ? { until: until ?? [], retries: retries ?? 3, delay } : undefined,
    listen: readListen(fields, context),
  }
  refuseStrayKeys(fields, spec, KEYWORDS.task)
  const args = readArguments(spec, extra ? [extra, field] : [field], field)
  const { place } = fields
  return { type: 'task', place, keywords, spec, args: valuesOf(spec, args), argsTemplate: args.template, ...settings }
}

export function readListen(fields: Fields, { inHandlers }: Context): string[] {
  const field = fields.take('listen')
  if (field && !inHandlers) {
    throw invalid('Only a handler can `listen`', field.keyPlace, 'Move the task to `handlers`, or use `notify`.')
  }
  return field ? oneOrMore(field).map(asLiteral) : []
}

function loadNode(item: Field, context: Context): Node {
  context.sources.countNode(item.place)
  const fields = new Fields(item, 'A task')
  if (fields.has('block')) return loadBlock(fields, context)
  const call = takeCall(fields)
  return INCLUSION_SPECS.includes(call.spec) ? loadInclusion(fields, call, context) : loadTask(fields, call, context)
}

function loadBlock(fields: Fields, context: Context): Block {
  const keywords = readKeywords(fields, KEYWORDS.block, context)
  const name = fields.read('name', asText) ?? ''
  const [block, rescue, always] = ['block', 'rescue', 'always'].map((key) => fields.take(key))
  const loop = fields.left.find(({ key }) => /^(?:loop|with_)/.test(key))
  if (loop)
    throw invalid('A block cannot loop', loop.keyPlace, 'Move its tasks to a file, and loop over `include_tasks`.')
  fields.refuseRest('A block', KEYWORDS.block)
  const inner = { ...context, keywords }
  return {
    ...groupOf(loadTasks(block, inner), name, fields.place, inner),
    written: true,
    rescue: loadTasks(rescue, inner),
    always: loadTasks(always, inner),
  }
}
