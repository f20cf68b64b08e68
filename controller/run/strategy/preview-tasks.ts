import { formatPlace } from '#lib/errors.ts'
import { FILE_KINDS } from '../../agents/previews.ts'
import type { Outcome } from '../../model/events.ts'
import type { Include } from '../../playbook/model.ts'
import { withTopBlock } from '../executor/block-cleanup.ts'
import { visit, type BlockContext, type HostState } from '../executor/state.ts'
import { newBatch, previewOf } from './new-run.ts'

/** Sets `tasks_preview`. A resume keeps the first answer: a change that is half made must still be drained and verified. */
export async function previewTasks(
  include: Include,
  given: HostState[],
  block: BlockContext,
  walk: (hosts: HostState[], block: BlockContext) => Promise<void>,
): Promise<void> {
  const { run, play, playHosts, handlers, exported } = block.batch
  const keys = new Map(given.map((host) => [host, run.checkpoint.freshKey(`${visit(host, include.place)} preview`)]))
  for (const [host, key] of keys) host.set.tasks_preview = run.checkpoint.recall(key)?.reply.result
  const hosts = given.filter(({ set }) => !set.tasks_preview)
  if (hosts.length === 0) return

  const { preview, steps } = previewOf(run, keys.get(hosts[0]!)!)
  Object.assign(preview, { inheritedHandlers: new Map(run.inheritedHandlers), startAt: undefined, keepsGoing: true })
  for (const [name, host] of run.hosts)
    preview.hosts.set(name, {
      ...host,
      recap: undefined,
      hasPreviewedChange: false,
      gathered: { ...host.gathered },
      included: { ...host.included },
      set: { ...host.set },
      visits: new Map(host.visits),
    })
  const copies = hosts.map(({ name }) => preview.hosts.get(name)!)
  const batch = { ...newBatch(preview, play, playHosts, copies), handlers: [...handlers], exported: [...exported] }
  await withTopBlock(batch, include.place, (top) => walk(copies, { ...top, vars: block.vars, roles: block.roles }))
  if (run.io.interrupt.aborted) return

  for (const [index, host] of hosts.entries()) {
    const { failed, unreachable } = copies[index]!
    const ownSteps = steps.filter((step) => step.host === host.name)
    const result = summarize(ownSteps, failed || unreachable)
    host.set.tasks_preview = result
    if (!result.error)
      run.checkpoint.record({ key: keys.get(host)!, reply: { result } }, { needed: false, hidden: false })
  }
}

function summarize(steps: Outcome[], hasFailed: boolean): { would_change: boolean; error?: string } {
  const last = hasFailed ? steps.findLast(({ error }) => error) : undefined
  // A check sees only the changes to files. After any other, a failure may be the check's alone.
  const isOpaque = ({ unknown, error, changes }: Outcome) =>
    !error && (unknown || changes.some(({ kind }) => !FILE_KINDS.includes(kind)))
  if (last?.error && (last.error.code.startsWith('invalid-') || !steps.some(isOpaque))) {
    const { message, place, hint } = last.error
    return {
      would_change: true,
      error: [`${last.task}: ${message}`, place && `at ${formatPlace(place)}`, hint].filter(Boolean).join('\n'),
    }
  }
  return {
    would_change: hasFailed || steps.some(({ status, unknown, error }) => status === 'changed' || (unknown && !error)),
  }
}
