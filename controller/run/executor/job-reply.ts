import type { TaskResult } from '#protocol/messages.ts'
import { jobFolderOf, jobId } from './async.ts'
import type { Performed } from './perform.ts'
import type { HostTask } from './state.ts'

/** The reply as Ansible gives it for a task with `async`. */
export function asJob({ run, scope, async, mode }: HostTask, performed: Performed): Performed {
  const { reply, key, open } = performed
  const { result, error } = reply
  if (!async || open) return performed
  if (async.poll > 0 && error?.code === 'timeout') {
    const message = `async task did not complete within the requested time - ${async.seconds}s`
    return { ...performed, reply: { ...reply, error: { ...error, message } } }
  }
  if (!result || result.skipped || result.ansible_job_id) return performed
  const id = jobId(run.id, key)
  const job = { started: true, ansible_job_id: id, results_file: `${jobFolderOf(scope)}/${id}` }
  const ended: TaskResult = { stdout: '', stderr: '', ...result, ...job, finished: true }
  if (async.poll > 0) return { ...performed, reply: { ...reply, result: ended } }
  run.jobs.set(id, error ? { msg: error.message, ...ended, failed: true } : ended)
  const started = { ...job, finished: false, changed: mode === 'apply' || Boolean(result.changed) }
  const failure = error?.message ?? (result.failed ? String(result.msg) : undefined)
  const warnings = [...(reply.warnings ?? []), ...(failure ? [`the job ${id} has failed: ${failure}`] : [])]
  return { ...performed, reply: { ...reply, result: started, error: undefined, warnings } }
}
