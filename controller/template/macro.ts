import { didYouMean } from '../../protocol/suggest.ts'
import type { Call } from './call.ts'
import { evaluateNode } from './evaluate.ts'
import { capture, execute } from './execute.ts'
import type { Frame } from './frame.ts'
import { descend, failed } from './limits.ts'
import type { Macro } from './syntax.ts'
import { TemplateObject, Undefined, tuple } from './values.ts'

export function defineMacro(macro: Macro, frame: Frame): TemplateObject {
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
    throw failed(
      `The macro \`${macro.name}\` has no argument \`${extra}\`.`,
      didYouMean(
        extra,
        parameters.map(({ name }) => name),
      ),
    )
  }
  return frame
}
