import type { Dict } from '#lib/data.ts'
import type { ChangeReport } from '#protocol/change.ts'
import type { TaskReply, TaskRequest } from '#protocol/messages.ts'
import type { Task } from '../../playbook/model.ts'
import { hideFile, isHiddenFile } from '../../secrets/hidden-files.ts'
import { isSecretName, metSecrets, rememberReportedSecrets, rememberSecret } from '../../secrets/index.ts'
import type { HostTask } from './state.ts'

/** The parts of a result that a task was run for. */
const PAYLOAD = ['stdout', 'content', 'json', 'user_input']

/** For a `no_log` task. Another task's diff of its file would show the same lines. */
export function hideFileOf({ spec }: Task, args: Dict): void {
  const path = args.dest ?? args.path
  if ((spec.file === 'writes' || spec.file === 'renders') && typeof path === 'string') hideFile(path)
}

export function withoutDiff(change: ChangeReport, reason: string): ChangeReport {
  return {
    ...change,
    diff: undefined,
    why: [change.why, `the diff is hidden, since ${reason}`].filter(Boolean).join('; '),
  }
}

export function rememberResult(hostTask: HostTask, result: Dict = {}): void {
  // Variables that the playbook sets may be templates, and are searched where they are set.
  if (hostTask.task.spec.sets !== 'file') rememberReportedSecrets(result)
  if (!registersSecret(hostTask)) return
  rememberSecret(PAYLOAD.map((key) => result[key]))
  if (hostTask.hidden) rememberSecret(result.stderr)
  if (result.encoding === 'base64') rememberSecret(Buffer.from(String(result.content), 'base64').toString())
}

/** Sends a step, and takes in the secrets of its reply before anything shows or stores it. */
export async function sendMasked(
  hostTask: HostTask,
  host: string,
  request: TaskRequest,
  send: (request: TaskRequest) => Promise<TaskReply>,
): Promise<TaskReply> {
  const masks = request.mode === 'apply' ? hostTask.run.checkpoint.masks : undefined
  masks?.beforeStep()
  const reply = await send({
    ...request,
    // A rollback must know where the secrets are, whether or not this run shows its diffs.
    diff: request.diff || (masks !== undefined && metSecrets()),
    stream: request.stream && !registersSecret(hostTask),
  })
  rememberResult(hostTask, reply.result)
  const changes = reply.changes.map((change) => {
    if (!change.diff) return change
    masks?.add(host, change.diff)
    if (!request.diff) return { ...change, diff: undefined }
    const isHidden = change.kind !== 'attributes' && isHiddenFile(change.diff.label)
    return isHidden ? withoutDiff(change, 'a no_log task writes this file') : change
  })
  return { ...reply, changes }
}

function registersSecret({ task, hidden }: HostTask): boolean {
  return task.register !== undefined && (hidden || isSecretName(task.register))
}
