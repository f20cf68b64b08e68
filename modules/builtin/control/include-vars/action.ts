import { readdirSync } from 'node:fs'
import { extname, join } from 'node:path'
import { kindOf } from '#controller/files/disk.ts'
import { rememberNamedSecrets } from '#controller/files/written-secrets.ts'
import type { Action } from '#controller/run/executor/action.ts'
import { loadVariables } from '#controller/run/executor/variables.ts'
import { readSecretsAhead } from '#controller/template/index.ts'
import { isDict, mapValues, type Dict } from '#lib/data.ts'
import { badArguments, failure } from '#lib/errors.ts'
import { compilePythonRegex } from '#lib/python-regex.ts'
import type { ArgsOf } from '#protocol/spec.ts'
import { merge } from '../merge.ts'
import { withoutTemplating } from '../without-templating.ts'
import type * as specs from './spec.ts'

export const includeVars: Action<typeof specs.includeVars> = (args, { findFile, scope, hostTask }) => {
  const { file, dir, name } = args
  if ((file === undefined) === (dir === undefined)) {
    throw badArguments('include_vars takes either `file` or `dir`', 'Give one of them.')
  }
  const files = file === undefined ? filesBelow(findFile('vars', dir!), 1, args) : [findFile('vars', file)]
  const variables: Dict = Object.fromEntries(files.flatMap((path) => Object.entries(loadVariables(path))))
  const loaded = name ? { [name]: variables } : variables
  const withEarlier = (value: unknown, key: string) =>
    isDict(value) ? merge(withoutTemplating(scope.get(key)), value) : value
  const ansible_facts = args.hash_behaviour === 'merge' ? mapValues(loaded, withEarlier) : loaded
  readSecretsAhead(
    rememberNamedSecrets(ansible_facts, hostTask.hidden),
    scope.with({ values: ansible_facts, templated: true }),
  )
  return { result: { ansible_facts, ansible_included_var_files: files } }
}

function filesBelow(dir: string, level: number, args: ArgsOf<typeof specs.includeVars>): string[] {
  const names = readdirSync(dir).sort()
  const isFolder = (name: string) => kindOf(join(dir, name)) === 'directory'
  const files = names.filter((name) => !isFolder(name) && isWanted(dir, name, args)).map((name) => join(dir, name))
  const deeper = args.depth === 0 || level < args.depth ? names.filter(isFolder) : []
  return [...files, ...deeper.flatMap((name) => filesBelow(join(dir, name), level + 1, args))]
}

function isWanted(dir: string, name: string, args: ArgsOf<typeof specs.includeVars>): boolean {
  if (args.files_matching !== undefined && !compilePythonRegex(args.files_matching).test(name)) return false
  const ignored = args.ignore_files.flatMap((patterns) => patterns.split(/\s+/)).filter(Boolean)
  if (ignored.some((pattern) => compilePythonRegex(`${pattern}$`).test(name))) return false
  const known = args.extensions.includes(extname(name).slice(1))
  if (known || args.ignore_unknown_extensions) return known
  throw failure(
    `${join(dir, name)} does not end in ${args.extensions.join(', ')}`,
    'Move it away, or set `ignore_unknown_extensions`.',
  )
}
