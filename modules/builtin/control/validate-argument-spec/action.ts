import type { Action } from '#controller/run/executor/action.ts'
import { render, type Scope } from '#controller/template/index.ts'
import { isDict, mapValues, type Dict } from '#lib/data.ts'
import { badArguments, tolerating } from '#lib/errors.ts'
import { faultsOf, type Options } from './faults.ts'
import type * as specs from './spec.ts'

export const validateArgumentSpec: Action<typeof specs.validateArgumentSpec> = (args, { scope }) => {
  const { argument_spec, provided_arguments, validate_args_context } = args
  const options = renderOptions(argument_spec, scope)
  if (!isDict(options) || !Object.values(options).every(isDict))
    throw badArguments('`argument_spec` must be a mapping of mappings', 'Write each as `NAME: { type: str }`.')
  const names = Object.keys(options).filter((name) => scope.has(name) && !Object.hasOwn(provided_arguments, name))
  const variables = Object.fromEntries(names.map((name) => [name, scope.get(name)]))
  const faults = faultsOf(options as Options, { ...variables, ...provided_arguments })
  if (faults.length === 0) return { result: { validate_args_context, msg: 'The arg spec validation passed' } }
  const message = ['Validation of arguments failed:', ...faults].join('\n')
  return {
    result: { validate_args_context, argument_spec_data: options, argument_errors: faults },
    error: { code: 'task-failed', message },
  }
}

/** A description may quote a template, and a default may need what is not set yet. */
function renderOptions(options: unknown, scope: Scope): unknown {
  if (!isDict(options)) return render(options, scope)
  return mapValues(options, (option) => {
    if (!isDict(option)) return render(option ?? {}, scope)
    const { description: _, default: fallback, options: inner, ...rules } = option
    return {
      ...(render(rules, scope) as Dict),
      ...(fallback !== undefined && {
        default: tolerating('undefined-variable', () => render(fallback, scope)) ?? null,
      }),
      ...(inner !== undefined && { options: renderOptions(inner, scope) }),
    }
  })
}
