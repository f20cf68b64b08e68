import type { Action } from '#controller/run/executor/action.ts'
import { failure } from '#lib/errors.ts'
import { parseArgs } from '#protocol/spec.ts'
import { apt } from '../apt/action.ts'
import { apt as aptSpec } from '../apt/spec.ts'
import { dnf } from '../dnf/action.ts'
import { dnf as dnfSpec } from '../dnf/spec.ts'
import * as specs from './spec.ts'

const STATES = { installed: 'present', removed: 'absent', present: 'present', absent: 'absent', latest: 'latest' }

export const anyPackage: Action<typeof specs.anyPackage> = async ({ use, ...args }, context) => {
  const given = { ...args, state: STATES[args.state] }
  const manager = use === 'auto' ? (await context.call(specs.packageManager, {})).result.name : use
  if (manager === 'apt') return apt(parseArgs(aptSpec, given), context)
  if (manager === 'dnf' || manager === 'yum') return dnf(parseArgs(dnfSpec, given), context)
  if (!context.live) return { result: { skipped: true, msg: 'Packages need a running host' } }
  throw failure('The host has neither apt, dnf nor yum', 'Call its package manager with `command`.')
}
