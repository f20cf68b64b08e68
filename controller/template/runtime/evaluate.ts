// Evaluates expressions.
import { rememberIfNamed } from '../../secrets/index.ts'
import { apply } from '../builtins/registry.ts'
import type { Argument, Expression } from '../parser/syntax.ts'
import { member, slice, toKey } from '../values/access.ts'
import { NO_NAMED } from '../values/call.ts'
import { entriesOf } from '../values/lazy.ts'
import { checkSize, failed, spend } from '../values/limits.ts'
import { methodOf } from '../values/methods.ts'
import { COMPARISONS, operate } from '../values/operators.ts'
import { itemsOf, truthy, wrongType } from '../values/types.ts'
import { defined, NO_ELSE, TemplateObject, tuple, Undefined, type Call } from '../values/values.ts'
import type { Frame } from './frame.ts'

export function evaluateNode(node: Expression, frame: Frame): unknown {
  switch (node.kind) {
    case 'constant':
      return node.value
    case 'embedded':
      return node.isTerm || frame.run.isCondition ? frame.run.scope.runText(node.source) : node.source
    case 'variable':
      return frame.get(node.name)
    case 'list':
      return evaluateAll(node.items, frame)
    case 'tuple':
      return tuple(evaluateAll(node.items, frame))
    case 'dict':
      return Object.fromEntries(
        node.entries.map(([key, value]) => {
          const name = toKey(evaluateNode(key, frame))
          return [name, rememberIfNamed(name, evaluateNode(value, frame))]
        }),
      )
    case 'member':
      return member(evaluateNode(node.target, frame), evaluateNode(node.key, frame))
    case 'slice':
      return slice(evaluateNode(node.target, frame), evaluateAll(node.bounds, frame))
    case 'call':
      return callValue(
        evaluateNode(node.target, frame),
        prepareCall(node.target.kind === 'variable' ? node.target.name : 'function', [], node.args, frame),
      )
    case 'method':
      return callMethod(evaluateNode(node.target, frame), node.name, node.args, frame)
    case 'filter':
    case 'test':
      return apply(node.kind, prepareCall(node.name, [evaluateNode(node.target, frame)], node.args, frame))
    case 'not':
      return !truthy(evaluateNode(node.operand, frame))
    case 'negate':
    case 'plus':
      return operate(node.kind === 'negate' ? '-' : '+', 0, evaluateNode(node.operand, frame))
    case 'and':
    case 'or': {
      const left = evaluateNode(node.left, frame)
      return truthy(left) === (node.kind === 'or') ? left : evaluateNode(node.right, frame)
    }
    case 'binary':
      return operate(node.operator, evaluateNode(node.left, frame), evaluateNode(node.right, frame))
    case 'compare': {
      let left = evaluateNode(node.first, frame)
      return node.rest.every(([operator, right]) => COMPARISONS[operator](left, (left = evaluateNode(right, frame))))
    }
    case 'conditional':
      if (truthy(evaluateNode(node.condition, frame))) return evaluateNode(node.value, frame)
      return node.otherwise ? evaluateNode(node.otherwise, frame) : NO_ELSE
  }
}

export function prepareCall(name: string, args: unknown[], written: Argument[], frame: Frame): Call {
  let named: Map<string, unknown> | undefined
  for (const argument of written) {
    const value = evaluateNode(argument.value, frame)
    if (argument.name === undefined) args.push(value)
    else if (argument.name === '*') args = [...args, ...itemsOf(value)]
    else {
      named ??= new Map()
      for (const [key, item] of argument.name === '**' ? entriesOf(value) : [[argument.name, value] as const]) {
        if (named.has(key)) throw failed(`\`${name}\` got the argument \`${key}\` twice.`)
        named.set(key, rememberIfNamed(key, item))
      }
    }
  }
  spend(1)
  return { name, args, named: named ?? NO_NAMED, frame }
}

/** Only the interpreter's own functions can be called, never one that came in with the data. */
export function callValue(target: unknown, call: Call): unknown {
  if (target instanceof Undefined) return target
  if (!(target instanceof TemplateObject) || !target.call) throw wrongType('a function or a macro', target)
  return target.call(call)
}

function callMethod(target: unknown, name: string, args: Argument[], frame: Frame): unknown {
  if (target instanceof Undefined) return target
  const method = methodOf(target, name)
  if (method instanceof Undefined) return method
  if (method) return checkSize(method(prepareCall(name, [target], args, frame)))
  return callValue(defined(member(target, name)), prepareCall(name, [], args, frame))
}

function evaluateAll(nodes: Expression[], frame: Frame): unknown[] {
  return nodes.map((node) => evaluateNode(node, frame))
}
