// `async` and `poll`. Only a command is left running; any other module does its work at once, and counts as a job that has ended.
import { sha256 } from '#lib/data.ts'
import type { Job, TaskResult } from '#protocol/messages.ts'
import type { PlayDefaults } from '../../model/options.ts'
import type { Task } from '../../playbook/model.ts'
import type { Scope } from '../../template/index.ts'
import { numberOf, textOf } from './keywords.ts'
import type { Performed } from './perform.ts'
import type { Async, HostTask } from './state.ts'

const DEFAULT_POLL = 15
/** Ansible looks at a job this often, and playbooks count on the delay: `async: 1` is usual for `sleep 2 && reboot`. */
const WATCH_SECONDS = 5

export function asyncOf(task: Task, scope: Scope, defaults: PlayDefaults): Async | undefined {
  const seconds = numberOf(task.async, scope, 'async')
  if (!seconds) return undefined
  return { seconds, poll: numberOf(task.poll, scope, 'poll') ?? defaults.poll ?? DEFAULT_POLL }
}

/** The seconds after which Ansible would see that the time is up. */
export function timeLimitOf({ seconds, poll }: Async): number {
  const step = poll || WATCH_SECONDS
  return Math.ceil(seconds / step) * step + (poll ? 1 : WATCH_SECONDS)
}

export function jobFolderOf(scope: Scope): string {
  return textOf(scope.get('ansible_async_dir'), scope) ?? '~/.ansible_async'
}

/** The job that the agent is to start for this try at a task. A resume gets the same id. */
export function jobToStart({ run, task, scope, async }: HostTask, key: string): Job | undefined {
  if (async?.poll !== 0 || task.spec.runs !== 'command') return undefined
  return { id: jobId(run.id, key), folder: jobFolderOf(scope), seconds: timeLimitOf(async) }
}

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

function jobId(runId: string, key: string): string {
  return `j${BigInt(`0x${sha256(`${runId} ${key}`).slice(0, 15)}`)}.0`
}
