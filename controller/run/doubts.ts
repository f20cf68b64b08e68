import { posix } from 'node:path'
import type { Task } from '../playbook/model.ts'
import type { Scope } from '../template/index.ts'
import { leniently, notifiedBy, textOf } from './keywords.ts'
import { isPreview } from './not-run.ts'
import type { Batch, Frame, HostState } from './state.ts'
import { setUnknown, withDoubt } from './unknown-values.ts'
import { nothing, type Verdict } from './verdict.ts'

// In a preview, what depends on an unknown is unknown: through a variable, a file, or the course of the play.

/** These may set variables whose names cannot be told. */
const DEFINERS = ['include', 'include_vars', 'setup', 'add_host']
const READERS = ['stat', 'slurp', 'find']

/** What a host's unknown tasks have left open, each with its reason. */
interface Doubts {
  variables?: string
  paths: Map<string, string>
  /** The batch that may have ended for this host. */
  ending?: { batch: Batch; reason: string }
}

interface Subject {
  frame: Frame
  task: Task
  /** The task's host, and those who share its result. */
  hosts: HostState[]
  scope: Scope | undefined
}

const doubtsByHost = new WeakMap<HostState, Doubts>()

/** The verdict itself, or an unknown one if it rests on what the preview cannot know. */
export function weigh(verdict: Verdict, subject: Subject): Verdict {
  const reason = isPreview(subject.frame.batch.run) && reasonToDoubt(verdict, subject)
  if (!reason) return verdict
  const { task, scope, hosts } = subject
  for (const host of hosts) spread(reason, host, subject)
  const notify = (scope && leniently(() => notifiedBy(task, scope))) ?? []
  return asUnknown({ ...verdict, notify }, reason)
}

/** It keeps the changes that it was seen to plan. */
export function asUnknown({ changes, hidden, notify, delegate }: Verdict, reason: string): Verdict {
  const result = withDoubt({ changed: false, skipped: true }, reason, [])
  return { ...nothing(), status: 'skipped', result, unknown: reason, changes, hidden, notify, delegate }
}

/** Why a real run might not bring this host so far in its batch. */
export function mayHaveEnded(host: HostState, batch: Batch): string | undefined {
  const ending = doubtsByHost.get(host)?.ending
  return ending?.batch === batch ? ending.reason : undefined
}

function reasonToDoubt({ status, error }: Verdict, { task, scope, hosts }: Subject): string | undefined {
  if (error?.code === 'unknown-value') return error.message
  const doubts = doubtsByHost.get(hosts[0]!)
  if (!doubts) return undefined
  if (error?.code === 'undefined-variable') return doubts.variables
  const restsOnFiles = error ? error.code === 'task-failed' : status === 'ok' && READERS.includes(task.spec.name)
  const paths = restsOnFiles ? pathsOf(task, scope, ['path', 'paths', 'dest', 'src', 'chdir']) : []
  const isBelow = (path: string, folder: string) => `${path}/`.startsWith(`${folder}/`)
  return [...doubts.paths].find(([open]) => paths.some((path) => isBelow(path, open)))?.[1]
}

function spread(reason: string, host: HostState, { frame: { batch }, task, scope }: Subject): void {
  const { name } = task.spec
  const doubtsOf = (each: HostState) => {
    if (!doubtsByHost.has(each)) doubtsByHost.set(each, { paths: new Map() })
    return doubtsByHost.get(each)!
  }
  if (name === 'set_fact') {
    const facts = Object.keys(task.args).map((key) => (scope ? leniently(() => textOf(key, scope)) : key))
    for (const fact of facts) if (fact && fact !== 'cacheable') setUnknown(host.set, fact, reason)
    if (task.argsTemplate || facts.includes(undefined)) doubtsOf(host).variables = reason
  } else if (name === 'meta') {
    const action = String(task.args.action)
    if (!action.startsWith('end_')) return
    for (const each of action === 'end_host' ? [host] : batch.hosts) doubtsOf(each).ending = { batch, reason }
  } else if (DEFINERS.includes(name)) doubtsOf(host).variables = reason
  else if (!READERS.includes(name))
    for (const path of pathsOf(task, scope, ['path', 'dest'])) doubtsOf(host).paths.set(path, reason)
}

function pathsOf({ args, spec }: Task, scope: Scope | undefined, names: string[]): string[] {
  const keys = names.flatMap((name) => (spec.args[name] ? [name, ...(spec.args[name].aliases ?? [])] : []))
  const texts = keys.flatMap((key) => args[key] ?? []).map((value) => scope && leniently(() => textOf(value, scope)))
  return texts.flatMap((text) => (text ? posix.normalize(text).replace(/\/$/, '') : []))
}
