import { failure } from '#lib/errors.ts'
import type { CommandOutcome } from '#protocol/change.ts'
import type { Job, TaskRequest, TaskResult } from '#protocol/messages.ts'
import type { Plan } from '../api/plan.ts'
import { jobFile, startingJob } from '../os/jobs.ts'
import type { WritableHost } from '../os/writable-host.ts'

/** The plan's command is shown and journaled as it is, and the host only starts it. */
export async function asJob(job: Job, { args }: TaskRequest, plan: Plan, host: WritableHost) {
  if (!plan.changes?.length || typeof plan.result !== 'function') return { plan, host }
  const { cmd } = (await plan.result([])) as TaskResult
  const file = jobFile(job, host.files)
  const record = { seconds: job.seconds, cmd, strips: args.strip_empty_ends === true }
  const run: WritableHost['run'] = (command) => host.run(startingJob(command, file, record))
  const result = ([outcome]: unknown[]) => {
    const { rc, stderr } = outcome as CommandOutcome
    if (rc !== 0)
      throw failure(`the job could not be started: ${stderr.trim()}`, '`ansible_async_dir` names its folder.')
    return { started: true, finished: false, ansible_job_id: job.id, results_file: file }
  }
  return { plan: { ...plan, result }, host: { ...host, run } }
}
