// A playbook that calls a release's modules in every way that the release allowed. It is loaded, and never run.

export interface Module {
  aliases?: string[]
  /** The argument that `module: TEXT` sets. */
  freeForm?: string
  args: Record<string, Argument>
}

export interface Argument {
  /** Every choice, or else one value of its type. */
  values: unknown[]
  required?: boolean
  default?: unknown
  aliases?: string[]
}

/** What the imports and includes find under the one value that is recorded for text. */
export const MODULE_USES_FILES = Object.fromEntries(
  ['word', ...['tasks/main', 'tasks/word', 'handlers/word'].map((file) => `roles/word/${file}.yml`)]
    .map((path) => [path, '[]'])
    .concat(['vars', 'defaults'].map((folder) => [`roles/word/${folder}/word.yml`, '{}'])),
)

/** One task a line, so that an error shows the use that is refused. */
export function playbookOfUses(modules: Record<string, Module>): string {
  const tasks = Object.entries(modules).flatMap(([name, module]) => usesOf(name, module))
  return `- hosts: all\n  tasks:\n${tasks.map((task) => `    - ${JSON.stringify(task)}\n`).join('')}`
}

function usesOf(name: string, { aliases = [], freeForm, args }: Module): object[] {
  const required = (without?: string) =>
    Object.fromEntries(
      Object.entries(args).flatMap(([arg, { required, values }]) =>
        required && arg !== without ? [[arg, values[0]]] : [],
      ),
    )
  const withEachArgument = Object.entries(args).flatMap(([arg, { values, aliases = [] }]) =>
    [arg, ...aliases].flatMap((key) => values.map((value) => ({ [name]: { ...required(arg), [key]: value } }))),
  )
  return [
    ...[name, ...aliases].map((called) => ({ [called]: required() })),
    ...(freeForm ? [{ [name]: args[freeForm]!.values[0], args: required(freeForm) }] : []),
    ...withEachArgument,
  ]
}
