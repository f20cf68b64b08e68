import { oncePerKey } from '#lib/data.ts'
import type { Place } from '#lib/errors.ts'
import { hasTemplate } from '../template/index.ts'
import { readArguments, valuesOf } from './arguments.ts'
import { loadEntry } from './branches.ts'
import { refuseStrayKeys, takeCall, type Call } from './call.ts'
import { ANY_HANDLER, enter, groupOf, type Context } from './context.ts'
import { Fields, invalid, itemsOf, type Field } from './fields.ts'
import { findChosenModule, type Meaning } from './find-module.ts'
import { readListen } from './handlers.ts'
import { INCLUSION_SPECS } from './inclusion-specs.ts'
import { loadInclusion } from './inclusions.ts'
import { KEYWORDS, readKeywords } from './keywords.ts'
import { readLoop } from './loop.ts'
import type { Block, ModuleCall, PlayItem, Task } from './model.ts'
import { defaultKeysOf } from './module-defaults.ts'
import { goOnAfter, inBranch } from './problems.ts'
import { asConditions, asNumber, asText, asVariableName } from './readers.ts'

export function loadTasks(list: Field | undefined, context: Context): PlayItem[] {
  return itemsOf(list).flatMap((item) => loadNode(item, context))
}

export function loadTaskFile(file: string, from: Place, context: Context): PlayItem[] {
  const inner = enter(context, file, from)
  return itemsOf(context.sources.read(file), 'A task file').flatMap((item) => loadNode(item, inner))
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
    async: fields.read('async', asNumber),
    poll: fields.read('poll', asNumber),
    listen: readListen(fields, context),
  }
  refuseStrayKeys(fields, spec, KEYWORDS.task)
  const callTo = (meaning: Meaning): ModuleCall => {
    const defaultKeys = defaultKeysOf(meaning.spec, keywords, context)
    const args = readArguments(meaning.spec, extra ? [extra, field] : [field], field, defaultKeys.length > 0)
    const fault = meaning.fault ?? args.fault
    return { spec: meaning.spec, args: valuesOf(meaning.spec, args), argsTemplate: args.template, defaultKeys, fault }
  }
  const callOf = hasTemplate(field.key)
    ? oncePerKey((key) => callTo(findChosenModule({ ...field, key }, context)))
    : undefined
  return { type: 'task', place: fields.place, keywords, ...callTo(call), callOf, ...settings }
}

function loadNode(item: Field, context: Context): PlayItem[] {
  context.sources.countNode(item.place)
  const node = goOnAfter(() => {
    const fields = new Fields(item, 'A task')
    return loadEntry(fields, () => readNode(fields, context))
  })
  if (!node && context.inHandlers) context.play.answers.push(ANY_HANDLER)
  return node ? [node] : []
}

function readNode(fields: Fields, context: Context): PlayItem {
  if (fields.has('block')) return loadBlock(fields, context)
  const call = takeCall(fields, context)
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
    rescue: inBranch(() => loadTasks(rescue, inner)),
    always: loadTasks(always, inner),
  }
}
