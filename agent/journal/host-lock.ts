import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { NodemendError } from '../../protocol/errors.ts'
import type { RunHeader } from '../../protocol/messages.ts'
import { isRunning, takeLock } from '../../protocol/pid-lock.ts'

const PATIENCE_MS = 3000

interface Note extends RunHeader {
  since: string
  /** Its controller is gone, and it only finishes the task in hand. */
  leaving?: boolean
}

export interface HostLock {
  /** Keeps the lock held while this command runs, even if the agent is killed. */
  shareWith: (pid: number) => void
  release: () => void
}

/** One run at a time changes a host. A holder that is on its way out is waited for; any other is named. */
export async function lockHost(
  statePath: string,
  run: RunHeader,
  leaving: AbortSignal,
  progress: (text: string) => void,
): Promise<HostLock> {
  const note: Note = { ...run, since: new Date().toISOString() }
  const patientUntil = Date.now() + PATIENCE_MS
  for (let tries = 0; ; tries++) {
    const attempt = takeLock(join(statePath, 'lock'), note)
    if ('lock' in attempt) {
      let children: number[] = []
      const update = () => {
        try {
          attempt.lock.update({ ...note, leaving: leaving.aborted }, children)
        } catch {
          // On a full disk the lock still stands; it only says less.
        }
      }
      leaving.addEventListener('abort', update)
      const shareWith = (pid: number) => {
        children = [...children.slice(-15), pid]
        update()
      }
      return { shareWith, release: attempt.lock.release }
    }
    const { note: held, processes } = attempt.holder
    const agent = processes.slice(0, 1).find(isRunning)
    const ours = held.id === run.id
    if (ours && agent && !held.leaving && held.channel !== run.channel)
      return { shareWith: () => {}, release: () => {} }
    // Our own agent from before a lost connection, which may not have noticed yet.
    if (ours && agent && tries === 0) dismiss(agent.pid)
    if (!ours && agent && !held.leaving && Date.now() > patientUntil) {
      throw new NodemendError(
        'locked',
        `run ${held.id} (${held.playbook}) by ${held.operator} has held this host since ${held.since}`,
        {
          hint: 'Wait for that run to end. Its lock goes when it does, also if it is killed.',
        },
      )
    }
    if (tries === 5)
      progress(`waiting for the last task of run ${held.id} (process ${processes.findLast(isRunning)?.pid})`)
    leaving.throwIfAborted()
    await sleep(50)
  }
}

function dismiss(pid: number): void {
  try {
    process.kill(pid, 'SIGHUP')
  } catch {
    // It has just left by itself.
  }
}
