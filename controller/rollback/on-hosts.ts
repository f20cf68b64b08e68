import { isLostHost, toErrorData, type ErrorData } from '#lib/errors.ts'
import { inParallel } from '#lib/parallel.ts'
import type { ChangeReport } from '#protocol/change.ts'
import type { Outcome } from '../model/events.ts'
import { count, hostState, type Run } from '../run/executor/state.ts'

/** Does one task of a rollback on its hosts at once, and reports it. Gives whether all succeeded. */
export async function runOnHosts<Item extends { host: string }>(
  name: string,
  items: Item[],
  run: Run,
  work: (item: Item) => Promise<ChangeReport[]>,
): Promise<boolean> {
  let succeeded = true
  run.emit({ type: 'task', name, hosts: items.map(({ host }) => host) })
  await inParallel(items, run.settings.forks, async (item) => {
    const started = Date.now()
    const outcome = await work(item).then(
      (changes) => outcomeOf(item.host, name, changes),
      (error: unknown) => outcomeOf(item.host, name, [], toErrorData(error)),
    )
    const host = hostState(run, item.host)
    count(host, outcome.status, outcome.status === 'changed' && 'ok')
    host.unreachable ||= outcome.status === 'unreachable'
    if (outcome.error) succeeded = false
    run.emit({ type: 'result', ...outcome, milliseconds: Date.now() - started })
  })
  return succeeded
}

function outcomeOf(host: string, task: string, changes: ChangeReport[], error?: ErrorData): Outcome {
  const changed = changes.length > 0
  const status = error ? (isLostHost(error) ? 'unreachable' : 'failed') : changed ? 'changed' : 'ok'
  const reports = changes.map((change) => ({ ...change, irreversible: undefined }))
  return { host, task, module: 'rollback', status, changes: reports, result: { changed }, error, milliseconds: 0 }
}
