import { posix } from 'node:path'
import { meta } from '../../playbook/meta-spec.ts'
import type { Task } from '../../playbook/model.ts'
import type { Scope } from '../../template/index.ts'
import { nothing, type HostResult } from './host-result.ts'
import { leniently, notifiedBy, textOf } from './keywords.ts'
import { isPreview } from './not-run.ts'
import type { Batch, HostState, Turn } from './state.ts'
import { isNeverChanged } from './step.ts'
import { setUnknown, withUnknown } from './unknown-values.ts'

// In a preview, what depends on an unknown is unknown: through a variable, a file, or the course of the play.

/** What a host's unknown tasks have left open, each with its reason. */
interface Unknowns {
  variables?: string
  /** A command that was not run may have brought a package, a key or a repository. */
  packages?: string
  paths: Map<string, string>
  /** The batch that may have ended for this host. */
  ending?: { batch: Batch; reason: string }
}

const unknownsByHost = new WeakMap<HostState, Unknowns>()

/** The result itself, or an unknown one if it rests on what the preview cannot know. */
export function markIfUnknown(hostResult: HostResult, turn: Turn, scope?: Scope): HostResult {
  if (!isPreview(turn.block.run)) return hostResult
  const { task, host, otherHosts } = turn
  const reason = whyUnknown(hostResult, turn, scope)
  const isDue = !hostResult.replayed && (reason || hostResult.unknown || hostResult.changes.length > 0)
  if (isDue && (task.spec.runs === 'command' || task.spec.ownCode) && !isNeverChanged(task))
    unknownsOf(host).packages = `it may depend on "${turn.name}", which was not run`
  if (!reason) return hostResult
  for (const each of [host, ...otherHosts]) spread(reason, { ...turn, host: each }, scope)
  const notify = (scope && leniently(() => notifiedBy(task, scope))) ?? []
  return asUnknown({ ...hostResult, notify }, reason)
}

/** It keeps the changes that it was seen to plan. */
export function asUnknown({ changes, hidden, notify, delegate }: HostResult, reason: string): HostResult {
  const result = withUnknown({ changed: false, skipped: true }, reason, [])
  return { ...nothing(), status: 'skipped', result, unknown: reason, changes, hidden, notify, delegate }
}

/** Why a real run might not bring this host so far in its batch. */
export function mayHaveEnded(host: HostState, batch: Batch): string | undefined {
  const ending = unknownsByHost.get(host)?.ending
  return ending?.batch === batch ? ending.reason : undefined
}

function whyUnknown({ status, error }: HostResult, { task, host }: Turn, scope?: Scope): string | undefined {
  if (error?.code === 'unknown-value') return error.message
  const unknowns = unknownsByHost.get(host)
  if (!unknowns) return undefined
  if (error?.code === 'undefined-variable') return unknowns.variables
  if (error?.code === 'task-failed' && task.spec.restsOnCommands && unknowns.packages) return unknowns.packages
  const restsOnFiles = error ? error.code === 'task-failed' : status === 'ok' && task.spec.file === 'reads'
  const paths = restsOnFiles ? pathsOf(task, scope, ['path', 'paths', 'dest', 'src', 'chdir']) : []
  const isBelow = (path: string, folder: string) => `${path}/`.startsWith(`${folder}/`)
  return [...unknowns.paths].find(([open]) => paths.some((path) => isBelow(path, open)))?.[1]
}

function spread(reason: string, { block: { batch }, task, host }: Turn, scope?: Scope): void {
  const { spec } = task
  if (spec.sets === 'arguments') {
    const facts = Object.keys(task.args).map((key) => (scope ? leniently(() => textOf(key, scope)) : key))
    for (const fact of facts) if (fact && !Object.hasOwn(spec.args, fact)) setUnknown(host.set, fact, reason)
    if (task.argsTemplate || facts.includes(undefined)) unknownsOf(host).variables = reason
  } else if (spec === meta) {
    const action = String(task.args.action)
    if (!action.startsWith('end_')) return
    for (const each of ['end_host', 'end_role'].includes(action) ? [host] : batch.hosts)
      unknownsOf(each).ending = { batch, reason }
  } else if (spec.sets || spec.returns?.ansible_facts) unknownsOf(host).variables = reason
  else if (spec.file !== 'reads')
    for (const path of pathsOf(task, scope, ['path', 'dest'])) unknownsOf(host).paths.set(path, reason)
}

function unknownsOf(host: HostState): Unknowns {
  if (!unknownsByHost.has(host)) unknownsByHost.set(host, { paths: new Map() })
  return unknownsByHost.get(host)!
}

function pathsOf({ args, spec }: Task, scope: Scope | undefined, names: string[]): string[] {
  const keys = names.flatMap((name) => (spec.args[name] ? [name, ...(spec.args[name].aliases ?? [])] : []))
  const texts = keys.flatMap((key) => args[key] ?? []).map((value) => scope && leniently(() => textOf(value, scope)))
  return texts.flatMap((text) => (text ? posix.normalize(text).replace(/\/$/, '') : []))
}
