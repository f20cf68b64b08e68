// `async` and `poll`. Only a command is left running; any other module does its work at once, and counts as a job that has ended.
import { sha256 } from '#lib/data.ts'
import type { Job } from '#protocol/messages.ts'
import type { PlayDefaults } from '../../model/options.ts'
import type { Task } from '../../playbook/model.ts'
import type { Scope } from '../../template/index.ts'
import { numberOf, textOf } from './keywords.ts'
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

export function jobId(runId: string, key: string): string {
  return `j${BigInt(`0x${sha256(`${runId} ${key}`).slice(0, 15)}`)}.0`
}
