import { oncePerKey } from '#lib/data.ts'
import { hasTemplate } from '../template/index.ts'
import { readArguments } from './arguments.ts'
import { refuseStrayKeys, type Call } from './call.ts'
import { groupOf, importTarget, searchFolders, type Context, type PlayParts } from './context.ts'
import { Fields, invalid, type Field } from './fields.ts'
import { findIn } from './find-file.ts'
import { readListen } from './handlers.ts'
import { KEYWORDS, OF_A_RESULT, readKeywords } from './keywords.ts'
import { readLoop } from './loop.ts'
import type { Block, Include } from './model.ts'
import { checkAhead, collectErrors, here, inBranch, passOver, strictly, wholeOrThrown } from './problems.ts'
import { asLiteralFlag, asText, asVariableName, asVariables } from './readers.ts'
import { findRole, loadRole, ROLE_PARTS, type RoleUse } from './roles.ts'

/** Joins a role's name and its `tasks_from` and the like, any of which may be a template, into one target. */
const SEPARATOR = ' › '

type Given = Map<string, Field>
type Loaded = ReturnType<Include['load']>

/** import_tasks, import_role, include_tasks, include_role or preview_tasks. */
export function loadInclusion(fields: Fields, { spec, field }: Call, context: Context): Block | Include {
  const extra = fields.take('args')
  const { given, template, fault } = strictly(() => readArguments(spec, extra ? [extra, field] : [field], field), true)
  if (fault) throw fault
  if (template !== undefined) {
    throw invalid(`The arguments of ${spec.name} cannot come from one template`, field.place, 'Write each one out.')
  }
  const isImport = spec.name.startsWith('import_')
  const node = isImport
    ? loadImport(fields, given, context)
    : loadInclude(fields, given, context, spec.name === 'preview_tasks')
  refuseStrayKeys(fields, spec, isImport ? KEYWORDS.import : KEYWORDS.include)
  return node
}

function loadImport(fields: Fields, given: Given, context: Context): Block {
  const name = fields.read('name', asText) ?? ''
  const listen = readListen(fields, context)
  for (const key of OF_A_RESULT) fields.read(key, (field) => passOver(field, 'an import does not hand it to its tasks'))
  const inner = { ...context, keywords: readKeywords(fields, KEYWORDS.import, context) }
  const file = given.get('file')
  let block: Block
  if (file) {
    const path = findIn(searchFolders(context), importTarget(file, inner), 'task file', file.place)
    block = groupOf(context.loadTaskFile(path, file.place, inner), name, fields.place, inner)
  } else {
    const texts = targetFields(given).map((field) => importTarget(field, inner))
    const loaded = loadRole(roleUse(texts, given), inner)
    loaded.role.isPrivate = !(flagOf(given, 'public') ?? !loaded.role.isPrivate)
    context.play.roles.push(loaded.role)
    block = groupOf(loaded.nodes, name, fields.place, inner)
  }
  addTopics(block, listen)
  return block
}

function loadInclude(fields: Fields, given: Given, context: Context, isPreview: boolean): Include {
  const name = fields.read('name', asText) ?? ''
  const vars = fields.read('vars', asVariables)
  const params = vars ? [...context.keywords.params, vars] : context.keywords.params
  const outer = { ...context, keywords: { ...context.keywords, params } }
  const keywords = readKeywords(fields, KEYWORDS.include, outer)
  const inner = { ...outer, keywords: appliedKeywords(given.get('apply'), outer), imports: [], inHandlers: false }
  const target = targetFields(given).map(asText).join(SEPARATOR)

  const isStrict = isPreview || here().isStrict
  const ahead = <T>(work: () => T) => strictly(() => inBranch(work), isStrict)
  const { report } = ahead(here)
  const attempt = oncePerKey((rendered) => {
    const play: PlayParts = { ...context.play, notified: [] }
    const collected = collectErrors(() => loadTarget(rendered, given, { ...inner, play }), isStrict)
    // The play's handlers are not all known yet.
    context.play.notified.push(...play.notified.map(({ field }) => ({ field, report })))
    return collected
  })
  const load = (rendered: string): Loaded => {
    const loaded = wholeOrThrown(attempt(rendered))
    // "Nothing would change" must not be the answer to a file that was saved empty.
    if (isPreview && loaded.nodes.length === 0)
      throw invalid('This file has no tasks', { file: rendered }, 'Name another, or write them there.')
    return loaded
  }
  // The handlers that an unknown target brings are unknown too.
  if (hasTemplate(target)) context.play.answers.push(...(given.has('name') ? [target] : []))
  else ahead(() => checkAhead(() => isRecursive(given, context) || load(target)))

  const listen = readListen(fields, context)
  return {
    type: 'include',
    name,
    place: fields.place,
    keywords,
    target,
    loop: readLoop(fields),
    register: fields.read('register', asVariableName),
    listen,
    load,
    isPreview,
  }
}

function loadTarget(target: string, given: Given, context: Context): Loaded {
  // Its roles and handlers join the play only when the include is reached.
  const play = { ...context.play, roles: [], handlers: [], handlersFrom: new Set(context.play.handlersFrom) }
  const inner: Context = { ...context, play }
  const file = given.get('file')
  if (file) {
    const path = findIn(searchFolders(context), target, 'task file', file.place)
    const nodes = context.loadTaskFile(path, file.place, inner)
    return { nodes, handlers: play.handlers }
  }
  const { nodes, role } = loadRole(roleUse(target.split(SEPARATOR), given), inner)
  return { nodes, handlers: play.handlers, exported: flagOf(given, 'public') ? role : undefined }
}

/** Such an include is being validated already, further out. */
function isRecursive(given: Given, context: Context): boolean {
  const file = given.get('file')
  if (file) return context.files.includes(findIn(searchFolders(context), asText(file), 'task file', file.place))
  const name = given.get('name')!
  const dir = findRole(asText(name), name.place, context)
  return context.keywords.roles.filter((role) => role.dir === dir).length > 1
}

function appliedKeywords(apply: Field | undefined, context: Context): Context['keywords'] {
  if (!apply) return context.keywords
  const fields = new Fields(apply)
  const keywords = readKeywords(fields, KEYWORDS.apply, context)
  fields.refuseRest('apply', KEYWORDS.apply)
  return keywords
}

function targetFields(given: Given): Field[] {
  return ['file', 'name', ...ROLE_PARTS.map((part) => `${part}_from`)].flatMap((key) => given.get(key) ?? [])
}

/** From the rendered texts of `targetFields`. */
function roleUse([name = '', ...files]: string[], given: Given): RoleUse {
  const parts = ROLE_PARTS.filter((part) => given.has(`${part}_from`))
  const from = Object.fromEntries(parts.map((part, index) => [part, files[index]]))
  return {
    name,
    place: given.get('name')!.place,
    from,
    validates: flagOf(given, 'rolespec_validate'),
    allowDuplicates: flagOf(given, 'allow_duplicates') ?? true,
  }
}

function flagOf(given: Given, name: string): boolean | undefined {
  const field = given.get(name)
  return field && asLiteralFlag(field)
}

/** An import's `listen` goes to each handler in it. */
function addTopics({ block }: Block, topics: string[]): void {
  for (const node of block) {
    if (node.type === 'block') addTopics(node, topics)
    else node.listen.push(...topics)
  }
}
