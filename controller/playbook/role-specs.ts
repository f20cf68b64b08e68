// A role's argument spec. As in Ansible, a task checks it when the run gets there.
// That of a bundled role, or of a repair's copy of one, is checked before the run.
import { join } from 'node:path'
import { isDict, type Dict } from '#lib/data.ts'
import type { Place } from '#lib/errors.ts'
import { anything } from '#protocol/argument-types.ts'
import { kindOf } from '../files/disk.ts'
import { declare, defaultsOf, readSpec } from './argument-specs.ts'
import { BUNDLED, isBundled } from './bundled.ts'
import type { Context } from './context.ts'
import { Fields, type Field } from './fields.ts'
import type { Task, Variable } from './model.ts'
import { here } from './problems.ts'
import { validateArgumentSpec } from './validation-spec.ts'

interface Given {
  /** meta/argument_specs.yml, which hides the `argument_specs` of meta/main.yml. */
  file: string | undefined
  inMeta: Field | undefined
  /** The task file, as `tasks_from` names it. */
  from: string
  params: Dict
  validates: boolean
  place: Place
}

/** The defaults that the spec gives the context's innermost role, and the tasks that this begins with. */
export function declareForRole(given: Given, context: Context): { defaults: Dict; tasks: Task[] } {
  const { file, from, place } = given
  const stem = from.replace(/\.ya?ml$/, '')
  const isCopy = here().isStrict && kindOf(join(BUNDLED, 'roles', context.keywords.roles.at(-1)!.name))
  if (file && (isBundled(file) || isCopy)) {
    const [main = [], variables = []] = ['main', stem].map((entry) => readSpec(file, entry, context))
    return { defaults: defaultsOf([...main, ...variables]), tasks: declare(variables, place, context) }
  }
  const specs = file ? partOf(context.sources.read(file), 'argument_specs') : given.inMeta
  const entry = partOf(specs, from) ?? partOf(specs, stem)
  const variables = variablesOf(entry)
  if (variables.length > 0) context.play.declared.push({ variables, keywords: context.keywords })
  return {
    defaults: defaultsOf([...variablesOf(partOf(specs, 'main')), ...variables]),
    tasks: entry && given.validates ? [validationOf(entry, given, context)] : [],
  }
}

function validationOf(entry: Field, { params }: Given, { keywords }: Context): Task {
  const { name, dir } = keywords.roles.at(-1)!
  const about = partOf(entry, 'short_description')?.value
  return {
    type: 'task',
    name: `Validating arguments against arg spec '${entry.key}'${about ? ` - ${String(about)}` : ''}`,
    place: entry.keyPlace,
    keywords: { ...keywords, tags: [...keywords.tags, 'always'] },
    spec: validateArgumentSpec,
    args: {
      argument_spec: partOf(entry, 'options')?.value ?? {},
      provided_arguments: params,
      validate_args_context: { type: 'role', name, argument_spec_name: entry.key, path: dir },
    },
    listen: [],
  }
}

/** For their defaults, their help and misspelt names. Their values are left to the task. */
function variablesOf(entry: Field | undefined): Variable[] {
  const options = partOf(entry, 'options')
  return (options ? new Fields(options).left : []).map(({ key, value }) => {
    const { type = 'str', choices, default: fallback, required, description = [] } = isDict(value) ? value : {}
    return {
      name: key,
      type: { ...anything, name: Array.isArray(choices) ? `one of ${choices.join(', ')}` : String(type) },
      isPath: type === 'path',
      fallback: fallback ?? undefined,
      required: required === true,
      about: [description].flat().join(' ').trim(),
    }
  })
}

function partOf(field: Field | undefined, key: string): Field | undefined {
  return field?.value ? new Fields(field).take(key) : undefined
}
