// Runs statements, with their loops, macros and includes.
import { didYouMean } from '#lib/suggest.ts'
import { loopAttributes } from '../builtins/loop.ts'
import { apply } from '../builtins/registry.ts'
import { findTemplate, readTemplate } from '../lookups/search-path.ts'
import { compileTemplate, INLINE, type Compiled } from '../parser/compile.ts'
import { syntaxOfFile } from '../parser/settings.ts'
import type { Loop, Macro, Statement, Tag, Target } from '../parser/syntax.ts'
import { takes } from '../values/call.ts'
import { finish } from '../values/lazy.ts'
import { checkItems, descend, failed, HEAVY_STEP, Mismatch, spend } from '../values/limits.ts'
import { join, toText } from '../values/text.ts'
import { itemsOf, truthy, wrongType } from '../values/types.ts'
import { defined, Namespace, OMIT, TemplateObject, tuple, Undefined } from '../values/values.ts'
import type { Call, Settings, Variables } from '../values/values.ts'
import { inFile, reading } from './errors.ts'
import { callValue, evaluateNode, prepareCall } from './evaluate.ts'
import { Frame, type Lineage } from './frame.ts'

/** What statements wrote. The pieces keep their types, so that `{{ [1] }}` can give a list. */
type Output = unknown[]

/** How statements ended, if they did so early. */
type Jump = 'break' | 'continue' | void

export function runInline(source: string, scope: Variables): unknown {
  const template = compileTemplate(source, INLINE)
  const frame = new Frame({ scope, syntax: INLINE, mutates: template.mutates })
  const result = capture((output) => runTemplate(template, frame, output))
  return typeof result === 'string' ? keepFinalNewlines(source, result) : result
}

export function runSource(path: string, source: string, scope: Variables, settings: Partial<Settings>): unknown {
  const syntax = syntaxOfFile(source, settings)
  const template = compileTemplate(source, syntax)
  const frame = new Frame({ scope, syntax, mutates: template.mutates }, path)
  const result = finish(capture((output) => runTemplate(template, frame, output)))
  return typeof result === 'string' ? keepFinalNewlines(source, result, settings.newline_sequence) : result
}

/** Jinja drops a template's last newline, and `trim_blocks` may drop another. Ansible puts them back. */
function keepFinalNewlines(source: string, result: string, newline = '\n'): string {
  if (!source.endsWith('\n')) return result
  return result + newline.repeat(Math.max(countFinalNewlines(source) - countFinalNewlines(result), 0))
}

function countFinalNewlines(text: string): number {
  let count = 0
  while (text[text.length - 1 - count] === '\n') count++
  return count
}

/** A single piece is the result as it is, several are joined as text, and none give None. */
function capture(write: (output: Output) => void): unknown {
  const output: Output = []
  write(output)
  if (output.length === 1) return output[0]
  const pieces = output.filter((piece) => piece !== OMIT)
  if (pieces.length <= 1) return output.length === 0 ? null : (pieces[0] ?? OMIT)
  const texts = pieces.map((piece) => (typeof piece === 'string' ? piece : toText(finish(piece))))
  return join(texts, '')
}

/** A file that extends another writes nothing after that tag. The other then runs with its names and its blocks. */
function runTemplate({ root, blocks, uses }: Compiled<Statement[]>, frame: Frame, output: Output): void {
  if (blocks.size === 0 && !frame.lineage && !uses.some(({ kind }) => kind === 'import'))
    return void execute(root, frame, output)
  const lineage: Lineage = (frame.lineage ??= { blocks: new Map(), top: frame })
  for (const [name, block] of blocks)
    lineage.blocks.set(name, [...(lineage.blocks.get(name) ?? []), { block, file: frame.file }])
  if (blocks.size > 0)
    frame.set('self', new TemplateObject('template', { attribute: (name) => blockFunction(name, 0, frame) }))
  for (const statement of root) execute([statement], frame, lineage.parent === undefined ? output : [])
  const { parent } = lineage
  lineage.parent = undefined
  if (parent !== undefined) runFileIn(frame, parent, output)
}

/** Renders one version of a block, in which `super()` gives the next. */
function blockFunction(name: string, version: number, outer: Frame): TemplateObject | undefined {
  const found = outer.lineage?.blocks.get(name)?.[version]
  if (!found) return undefined
  const call = takes('', () => {
    const frame = new Frame(outer.run, found.file, outer)
    frame.set('super', blockFunction(name, version + 1, outer) ?? new Undefined(`\`${name}\` overrides no block.`))
    return descend(name, () => capture((output) => execute(found.block.body, frame, output))) ?? ''
  })
  return new TemplateObject('block', { call })
}

function execute(statements: Statement[], frame: Frame, output: Output): Jump {
  for (const statement of statements) {
    try {
      const jump = executeOne(statement, frame, output)
      if (jump) return jump
    } catch (error) {
      throw frame.file === undefined ? error : inFile(error, frame.file, statement.line)
    }
  }
}

function executeOne(statement: Statement, frame: Frame, output: Output): Jump {
  switch (statement.kind) {
    case 'text':
      return write(output, statement.text)
    case 'output': {
      const value = evaluateNode(statement.value, frame)
      // Later statements may change the value, and in a file an undefined part of it should name this line.
      const mustFinish = typeof value === 'object' && (frame.run.mutates || frame.file !== undefined)
      return write(output, mustFinish ? finish(value) : value)
    }
    case 'do':
      return void defined(evaluateNode(statement.value, frame))
    case 'break':
    case 'continue':
      return statement.kind
    case 'extends':
      frame.lineage!.parent = findTemplate(evaluateNode(statement.file, frame), frame.run.scope.searchPath, false)
      return
    case 'block': {
      const { top, parent } = frame.lineage!
      if (parent !== undefined) return
      const block = blockFunction(statement.name, 0, statement.scoped ? frame : top)
      return write(output, callValue(block, prepareCall(statement.name, [], [], frame)))
    }
    case 'if':
      return execute(
        truthy(evaluateNode(statement.condition, frame)) ? statement.body : statement.otherwise,
        frame,
        output,
      )
    case 'for':
      return runLoop(statement, evaluateNode(statement.items, frame), frame, output)
    case 'set':
      return assign(statement.target, evaluateNode(statement.value, frame), frame)
    case 'capture': {
      let value: unknown = capture((inner) => execute(statement.body, frame.child(), inner)) ?? ''
      for (const { name, args } of statement.filters) value = apply('filter', prepareCall(name, [value], args, frame))
      return statement.target ? assign(statement.target, value, frame) : write(output, value)
    }
    case 'with': {
      const inner = frame.child()
      for (const [target, value] of statement.assignments) assign(target, evaluateNode(value, frame), inner)
      return execute(statement.body, inner, output)
    }
    case 'macro':
      return frame.set(statement.macro.name, defineMacro(statement.macro, frame))
    case 'call': {
      const call = prepareCall('call', [], statement.args, frame)
      const named = new Map(call.named).set('caller', defineMacro(statement.caller, frame))
      return write(output, callValue(evaluateNode(statement.target, frame), { ...call, named }))
    }
    case 'include': {
      const path = findTemplate(evaluateNode(statement.file, frame), frame.run.scope.searchPath, statement.optional)
      if (path !== undefined) runNested(path, frame, statement.withContext, output)
      return
    }
    case 'import':
      return runImport(statement, frame)
  }
}

function write(output: Output, value: unknown): void {
  if (defined(value) === null) return
  if (output.push(value) % 100_000 === 0) checkItems(output.length)
}

function assign(target: Target, value: unknown, frame: Frame): void {
  if (typeof target === 'string') return frame.set(target, value)
  if (Array.isArray(target)) {
    const items = itemsOf(value)
    if (items.length !== target.length) throw new Mismatch(`${target.length} values to unpack, but got ${items.length}`)
    return target.forEach((part, index) => assign(part, items[index], frame))
  }
  const namespace = frame.get(target.namespace)
  if (!(namespace instanceof Namespace)) throw wrongType('a namespace() to set an attribute of', namespace)
  namespace.values.set(target.attribute, value)
}

function runLoop(loop: Loop, source: unknown, frame: Frame, output: Output, depth = 0): Jump {
  const { condition } = loop
  const frameFor = (item: unknown) => {
    spend(HEAVY_STEP)
    const inner = frame.child()
    assign(loop.target, item, inner)
    return inner
  }
  const items = itemsOf(source).filter((item) => !condition || truthy(evaluateNode(condition, frameFor(item))))
  if (items.length === 0) return execute(loop.otherwise, frame.child(), output)

  const position = { items, index: 0, depth }
  const recurse = takes('items', (children) =>
    descend('loop', () => capture((inner) => runLoop(loop, children, frame, inner, depth + 1))),
  )
  const variable = new TemplateObject('loop', {
    attribute: loopAttributes(position),
    call: loop.recursive ? recurse : undefined,
  })
  for (; position.index < items.length; position.index++) {
    const inner = frameFor(items[position.index])
    inner.set('loop', variable)
    if (execute(loop.body, inner, output) === 'break') break
  }
}

function defineMacro(macro: Macro, frame: Frame): TemplateObject {
  return new TemplateObject('macro', {
    call: (call) =>
      descend(macro.name, () => capture((output) => execute(macro.body, bind(macro, call, frame.child()), output))),
  })
}

function bind(macro: Macro, call: Call, frame: Frame): Frame {
  const { parameters } = macro
  const named = new Map(call.named)
  for (const [index, { name, fallback }] of parameters.entries()) {
    if (index < call.args.length) frame.set(name, call.args[index])
    else if (named.delete(name)) frame.set(name, call.named.get(name))
    else if (fallback) frame.set(name, evaluateNode(fallback, frame))
    else frame.set(name, new Undefined(`The macro \`${macro.name}\` was not given \`${name}\`.`))
  }
  if (named.delete('caller')) frame.set('caller', call.named.get('caller'))

  if (macro.takesVarargs) frame.set('varargs', tuple(call.args.slice(parameters.length)))
  else if (call.args.length > parameters.length) throw failed(`The macro \`${macro.name}\` got too many arguments.`)

  const [extra] = named.keys()
  if (macro.takesKwargs) frame.set('kwargs', Object.fromEntries(named))
  else if (extra !== undefined) {
    const names = parameters.map(({ name }) => name)
    throw failed(`The macro \`${macro.name}\` has no argument \`${extra}\`.`, didYouMean(extra, names))
  }
  return frame
}

function runImport(tag: Tag & { kind: 'import' }, frame: Frame): void {
  const path = findTemplate(evaluateNode(tag.file, frame), frame.run.scope.searchPath, false)!
  const exports = runNested(path, frame, tag.withContext, [])
  if (typeof tag.into === 'string')
    return frame.set(tag.into, new TemplateObject('module', { attribute: (name) => exports.own(name) }))
  for (const [name, alias] of tag.into) {
    const value = exports.own(name)
    frame.set(alias, value === undefined ? new Undefined(`${path} does not define \`${name}\`.`) : value)
  }
}

function runNested(path: string, outer: Frame, withContext: boolean, output: Output): Frame {
  const { syntax, scope } = outer.run
  const frame = withContext
    ? new Frame(outer.run, path, outer)
    : new Frame({ scope: scope.withoutVariables(), syntax, mutates: true }, path)
  frame.lineage = undefined
  runFileIn(frame, path, output)
  return frame
}

function runFileIn(frame: Frame, path: string, output: Output): void {
  const template = reading(path, () => compileTemplate(readTemplate(path), frame.run.syntax))
  frame.file = path
  descend(path, () => runTemplate(template, frame, output))
}
