import { posix } from 'node:path'
import type { ChangeReport } from '../../protocol/change.ts'
import type { Dict } from '../../protocol/data.ts'
import type { TaskReply, TaskRequest } from '../../protocol/messages.ts'
import type { Task } from '../playbook/model.ts'
import { isSecretName, metSecrets, noteUnreadSecret, rememberReportedSecrets, rememberSecret } from '../secrets.ts'
import type { Job } from './step.ts'

/** The modules that put content into the file that they name. */
const WRITERS = ['copy', 'template', 'lineinfile', 'blockinfile', 'replace', 'ini_file', 'get_url']
/** The parts of a result that a task was run for. */
const PAYLOAD = ['stdout', 'content', 'json', 'user_input']

/** Files and folders whose content comes from a `no_log` task. What one host must hide, the others hide too. */
const hiddenPaths = new Set<string>()

/** For a `no_log` task. Another task's diff of its file would show the same lines. */
export function hideFileOf({ spec }: Task, args: Dict): void {
  const path = args.dest ?? args.path
  if (!WRITERS.includes(spec.name) || typeof path !== 'string') return
  noteUnreadSecret()
  hiddenPaths.add(posix.join(path, '.').replace(/(?<=.)\/$/, ''))
}

export function isHiddenFile(path: string): boolean {
  const parent = posix.dirname(path)
  return hiddenPaths.size > 0 && (hiddenPaths.has(path) || (parent !== path && isHiddenFile(parent)))
}

export function withoutDiff(change: ChangeReport, reason: string): ChangeReport {
  return {
    ...change,
    diff: undefined,
    why: [change.why, `the diff is hidden, since ${reason}`].filter(Boolean).join('; '),
  }
}

export function rememberResult(job: Job, result: Dict = {}): void {
  // Variables that the playbook sets may be templates, and are searched where they are set.
  if (job.task.spec.name !== 'include_vars') rememberReportedSecrets(result)
  if (!registersSecret(job)) return
  rememberSecret(PAYLOAD.map((key) => result[key]))
  if (job.hidden) rememberSecret(result.stderr)
  if (result.encoding === 'base64') rememberSecret(Buffer.from(String(result.content), 'base64').toString())
}

/** Sends a step, and takes in the secrets of its reply before anything shows or stores it. */
export async function sendDiscreetly(
  job: Job,
  host: string,
  request: TaskRequest,
  send: (request: TaskRequest) => Promise<TaskReply>,
): Promise<TaskReply> {
  const masks = request.mode === 'apply' ? job.frame.batch.run.checkpoint.masks : undefined
  masks?.beforeStep()
  const reply = await send({
    ...request,
    // A rollback must know where the secrets are, whether or not this run shows its diffs.
    diff: request.diff || (masks !== undefined && metSecrets()),
    stream: request.stream && !registersSecret(job),
  })
  rememberResult(job, reply.result)
  const changes = reply.changes.map((change) => {
    if (!change.diff) return change
    masks?.add(host, change.diff)
    if (!request.diff) return { ...change, diff: undefined }
    const isHidden = change.kind !== 'attributes' && isHiddenFile(change.diff.label)
    return isHidden ? withoutDiff(change, 'a no_log task writes this file') : change
  })
  return { ...reply, changes }
}

function registersSecret({ task, hidden }: Job): boolean {
  return task.register !== undefined && (hidden || isSecretName(task.register))
}
