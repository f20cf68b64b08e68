import { readdirSync } from 'node:fs'
import { extname, join } from 'node:path'
import type { Dict } from '../../../protocol/data.ts'
import { NodemendError } from '../../../protocol/errors.ts'
import type { includeVarsSpec, setFactSpec } from '../../../protocol/modules/control.ts'
import type { ArgsOf } from '../../../protocol/modules/spec.ts'
import { compilePythonRegex } from '../../../protocol/python-regex.ts'
import { kindOf } from '../../files/disk.ts'
import { loadVariables } from '../../run/variables.ts'
import { rememberNamedSecrets, rememberSecret } from '../../secrets.ts'
import { readSecretsAhead, render, toText } from '../../template/index.ts'
import type { ControlAction } from './context.ts'

export const setFact: ControlAction<typeof setFactSpec> = ({ cacheable: _, ...given }, { scope, job }) => {
  const facts = Object.entries(given).map(([key, value]) => [toText(render(key, scope)), value] as const)
  const bad = facts.find(([name]) => !/^[A-Za-z_]\w*$/.test(name))
  if (bad || facts.length === 0) {
    throw new NodemendError(
      'invalid-argument',
      bad ? `\`${bad[0]}\` cannot be the name of a variable` : 'set_fact has nothing to set',
      {
        hint: 'Give `name: value`, with a name of letters, digits and underscores.',
      },
    )
  }
  const ansible_facts = Object.fromEntries(facts)
  if (job.hidden) rememberSecret(ansible_facts)
  else rememberNamedSecrets(ansible_facts)
  return { result: { ansible_facts } }
}

export const includeVars: ControlAction<typeof includeVarsSpec> = (args, { findFile, scope, job }) => {
  const { file, dir, name } = args
  if ((file === undefined) === (dir === undefined)) {
    throw new NodemendError('invalid-argument', 'include_vars takes either `file` or `dir`', {
      hint: 'Give one of them.',
    })
  }
  const files = file === undefined ? filesBelow(findFile('vars', dir!), 1, args) : [findFile('vars', file)]
  const variables: Dict = Object.fromEntries(files.flatMap((path) => Object.entries(loadVariables(path))))
  const ansible_facts = name ? { [name]: variables } : variables
  readSecretsAhead(
    rememberNamedSecrets(ansible_facts, job.hidden),
    scope.with({ values: ansible_facts, templated: true }),
  )
  return { result: { ansible_facts, ansible_included_var_files: files } }
}

function filesBelow(dir: string, level: number, args: ArgsOf<typeof includeVarsSpec>): string[] {
  const names = readdirSync(dir).sort()
  const isFolder = (name: string) => kindOf(join(dir, name)) === 'directory'
  const files = names.filter((name) => !isFolder(name) && isWanted(dir, name, args)).map((name) => join(dir, name))
  const deeper = args.depth === 0 || level < args.depth ? names.filter(isFolder) : []
  return [...files, ...deeper.flatMap((name) => filesBelow(join(dir, name), level + 1, args))]
}

function isWanted(dir: string, name: string, args: ArgsOf<typeof includeVarsSpec>): boolean {
  if (args.files_matching !== undefined && !compilePythonRegex(args.files_matching).test(name)) return false
  if (args.ignore_files.some((pattern) => compilePythonRegex(`${pattern}$`).test(name))) return false
  const known = args.extensions.includes(extname(name).slice(1))
  if (known || args.ignore_unknown_extensions) return known
  throw new NodemendError('task-failed', `${join(dir, name)} does not end in ${args.extensions.join(', ')}`, {
    hint: 'Move it away, or set `ignore_unknown_extensions`.',
  })
}
