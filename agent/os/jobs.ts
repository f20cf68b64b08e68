// A command that goes on after its task, the connection and the agent. A shell watches over it, and files tell of it.
import { join } from 'node:path'
import type { Command } from '#protocol/change.ts'
import type { Job } from '#protocol/messages.ts'
import type { Files } from '../api/host.ts'

export const JOB_FORMAT = 1

/** What the job's own file holds. It was written when the job began. */
export interface JobRecord {
  seconds: number
  /** As the task's result would show it. */
  cmd: unknown
  /** The task's `strip_empty_ends`. */
  strips: boolean
}

/** Beside that file. The status is written when the job ends. */
export const JOB_PARTS = { stdout: '.out', stderr: '.err', status: '.rc' }

// Only the call that makes the job's file goes on, so no job is started twice.
const START = `job=$1 record=$2 seconds=$3; shift 3
[ ! -e "$job" ] || exit 0
command -v timeout >/dev/null || { echo 'a job needs the program timeout, of coreutils' >&2; exit 1; }
(umask 077 && mkdir -p "\${job%/*}" && cat >"$job.in" && : >"$job.out" >"$job.err" >"$job.rc" && printf '%s\\n' "$record" >"$job") || exit
{ rm "$job.in"; (exec timeout -s KILL "$seconds" "$@" >>"$job.out" 2>>"$job.err" 3>&-); echo $? >&3; } <"$job.in" 3>"$job.rc" >/dev/null 2>&1 &`

export function jobFile({ id, folder }: Pick<Job, 'id' | 'folder'>, files: Files): string {
  return join(files.absolute(folder), id)
}

/** The command that starts this one as a job, and ends at once. */
export function startingJob(command: Command, file: string, record: JobRecord): Command {
  const stored = JSON.stringify({ format: JOB_FORMAT, ...record })
  return {
    ...command,
    argv: ['/bin/sh', '-c', START, 'nodemend-job', file, stored, String(record.seconds), ...command.argv],
  }
}
