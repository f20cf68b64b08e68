import type { Action } from '#controller/run/executor/action.ts'
import { withDefaults } from '#controller/run/executor/module-defaults.ts'
import { failure } from '#lib/errors.ts'
import { parseArgs, type Spec } from '#protocol/spec.ts'
import { apt } from '../apt/action.ts'
import { apt as aptSpec } from '../apt/spec.ts'
import { dnf } from '../dnf/action.ts'
import { dnf as dnfSpec } from '../dnf/spec.ts'
import * as specs from './spec.ts'

const STATES: Record<string, string> = { installed: 'present', removed: 'absent' }

export const anyPackage: Action<typeof specs.anyPackage> = async ({ use, state, ...args }, context) => {
  const given = state ? { ...args, state: STATES[state] ?? state } : args
  const argsFor = <S extends Spec>(spec: S) =>
    parseArgs(spec, withDefaults(spec, context.hostTask.task, context.scope, given))
  const named = use === 'auto' ? context.scope.get('ansible_package_use') : use
  const manager = named ? String(named).split('.').at(-1) : (await context.call(specs.packageManager, {})).result.name
  if (manager === 'apt') return apt(argsFor(aptSpec), context)
  if (manager === 'dnf' || manager === 'yum') return dnf(argsFor(dnfSpec), context)
  if (manager === 'dnf5') return dnf({ ...argsFor(dnfSpec), use_backend: manager }, context)
  if (!context.live) return { result: { skipped: true, msg: 'Packages need a running host' } }
  throw failure(
    `\`package\` works with apt, dnf and yum, and the package manager is ${manager}`,
    'Call its own module.',
  )
}
