import type { Action } from '#controller/run/executor/action.ts'
import { jobFolderOf } from '#controller/run/executor/async.ts'
import * as specs from './spec.ts'

export const asyncStatus: Action<typeof specs.asyncStatus> = async ({ jid, mode }, { run, scope, check, call }) => {
  const base = { ansible_job_id: jid, started: mode === 'status', finished: false, stdout: '', stderr: '' }
  const ended = run.jobs.get(jid)
  if (ended && mode === 'status') return { result: { ...ended } }
  if (ended && !check) run.jobs.delete(jid)
  if (ended) return { result: { ...base, erased: ended.results_file } }
  const reply = await call(specs.asyncStatus, { jid, mode, folder: jobFolderOf(scope) }, { unrecorded: true })
  return { ...reply, result: { ...base, ...reply.result } }
}
