import type { Files } from '#agent/api/host.ts'
import type { Planner } from '#agent/api/plan.ts'
import { JOB_FORMAT, JOB_PARTS, jobFile, type JobRecord } from '#agent/os/jobs.ts'
import { OUTPUT_LIMIT } from '#agent/os/processes.ts'
import { parseJson } from '#lib/data.ts'
import { inFormat } from '#lib/stored.ts'
import { describeCommand } from '../../system/command/plan.ts'
import type * as specs from './spec.ts'

/** Of a command that `timeout` has killed. */
const KILLED = 137
const CLOCK_SLACK_MS = 1000

export const asyncStatus: Planner<typeof specs.asyncStatus> = async ({ jid, mode, folder }, { files }) => {
  const file = jobFile({ id: jid, folder }, files)
  const found = /^\w[\w.]*$/.test(jid) ? files.stat(file) : undefined
  const known = mode === 'cleanup' ? { erased: file } : { results_file: file }
  const failed = (msg: string) => ({ result: { ...known, started: true, finished: true, failed: true, msg } })
  if (!found) return failed('could not find job')

  const { seconds, cmd, strips } = inFormat(parseJson(files.readText(file)!), file, JOB_FORMAT) as unknown as JobRecord
  if (mode === 'cleanup') {
    const paths = [...Object.values(JOB_PARTS).map((ending) => file + ending), file].filter((path) => files.lstat(path))
    return { changes: paths.map((path) => ({ kind: 'remove', path, discard: true, bookkeeping: true })), result: known }
  }
  const [started, status] = [found.modified, files.readText(file + JOB_PARTS.status)]
  const deadline = started + seconds * 1000
  // A reboot leaves no status.
  if (!status) return Date.now() > deadline + CLOCK_SLACK_MS ? failed('Timeout exceeded') : { result: known }
  const [rc, ended] = [Number(status), files.stat(file + JOB_PARTS.status)!.modified]
  if (rc === KILLED && ended > deadline - CLOCK_SLACK_MS) return failed('Timeout exceeded')
  const [stdout, stderr] = [
    await outputIn(file + JOB_PARTS.stdout, files),
    await outputIn(file + JOB_PARTS.stderr, files),
  ]
  const outcome = describeCommand({ rc, stdout, stderr, started, ended }, strips)
  return { result: { ...known, finished: true, changed: true, cmd, ...outcome } }
}

async function outputIn(path: string, files: Files): Promise<string> {
  const pieces: Uint8Array[] = []
  let size = 0
  for await (const piece of files.pieces(path)) {
    pieces.push(piece)
    if ((size += piece.length) > OUTPUT_LIMIT) return `${Buffer.concat(pieces).toString()}\n[the rest is in ${path}]`
  }
  return Buffer.concat(pieces).toString()
}
