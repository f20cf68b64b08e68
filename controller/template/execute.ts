import { evaluateNode, callValue, prepareCall } from './evaluate.ts'
import { inFile, runImport, runInclude } from './file.ts'
import type { Frame } from './frame.ts'
import { finish } from './lazy.ts'
import { checkItems, failed } from './limits.ts'
import { runLoop } from './loop.ts'
import { defineMacro } from './macro.ts'
import { apply } from './registry.ts'
import type { Statement, Target } from './syntax.ts'
import { join, toText } from './text.ts'
import { Namespace, OMIT, defined, itemsOf, truthy, wrongType } from './values.ts'

/** What statements wrote. The pieces keep their types, so that `{{ [1] }}` can give a list. */
export type Output = unknown[]

/** A single piece is the result as it is, several are joined as text, and none give None. */
export function capture(write: (output: Output) => void): unknown {
  const output: Output = []
  write(output)
  if (output.length === 1) return output[0]
  const pieces = output.filter((piece) => piece !== OMIT)
  if (pieces.length <= 1) return output.length === 0 ? null : (pieces[0] ?? OMIT)
  return join(
    pieces.map((piece) => (typeof piece === 'string' ? piece : toText(finish(piece)))),
    '',
  )
}

export function execute(statements: Statement[], frame: Frame, output: Output): void {
  for (const statement of statements) {
    try {
      executeOne(statement, frame, output)
    } catch (error) {
      throw frame.file === undefined ? error : inFile(error, frame.file, statement.line)
    }
  }
}

function executeOne(statement: Statement, frame: Frame, output: Output): void {
  switch (statement.kind) {
    case 'text':
      return write(output, statement.text)
    case 'output': {
      const value = evaluateNode(statement.value, frame)
      // Later statements may change the value, and in a file an undefined part of it should name this line.
      const settle = typeof value === 'object' && (frame.run.mutates || frame.file !== undefined)
      return write(output, settle ? finish(value) : value)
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
    case 'include':
      return runInclude(statement, frame, output)
    case 'import':
      return runImport(statement, frame)
  }
}

function write(output: Output, value: unknown): void {
  if (defined(value) === null) return
  if (output.push(value) % 100_000 === 0) checkItems(output.length)
}

export function assign(target: Target, value: unknown, frame: Frame): void {
  if (typeof target === 'string') return frame.set(target, value)
  if (Array.isArray(target)) {
    const items = itemsOf(value)
    if (items.length !== target.length)
      throw failed(`Expected ${target.length} values to unpack, but got ${items.length}.`)
    return target.forEach((part, index) => assign(part, items[index], frame))
  }
  const namespace = frame.get(target.namespace)
  if (!(namespace instanceof Namespace)) throw wrongType('a namespace() to set an attribute of', namespace)
  namespace.values.set(target.attribute, value)
}
