import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { isDict } from '#lib/data.ts'
import { NodemendError } from '#lib/errors.ts'
import { isRunning, signalProcess, takeLock } from '#lib/pid-lock.ts'
import type { Command } from '#protocol/change.ts'
import type { RunHeader } from '#protocol/messages.ts'

const PATIENCE_MS = 3000

export interface LockNote extends RunHeader {
  since: string
  /** Its controller is gone, and it only finishes the change in hand. */
  leaving?: boolean
  /** The commands that share the lock. Only the program is named, since its arguments may be secret. */
  commands?: { pid: number; program: string; interruptible?: boolean }[]
}

export interface HostLock {
  /** Keeps the lock held while this command runs, even if the agent is killed. */
  shareWith: (pid: number, command: Command) => void
  release: () => void
}

/** One run at a time changes a host. A holder that is on its way out is waited for; any other is named. */
export async function lockHost(
  statePath: string,
  run: RunHeader,
  { leaving, stopping }: Record<'leaving' | 'stopping', AbortSignal>,
  progress: (text: string) => void,
): Promise<HostLock> {
  const note: LockNote = { ...run, since: new Date().toISOString() }
  const patientUntil = Date.now() + PATIENCE_MS
  for (let tries = 0; ; tries++) {
    const attempt = takeLock(lockPath(statePath), note)
    if ('lock' in attempt) {
      let commands: Required<LockNote>['commands'] = []
      const update = () => {
        try {
          const children = commands.map(({ pid }) => pid)
          attempt.lock.update({ ...note, leaving: leaving.aborted, commands }, children)
        } catch {
          // On a full disk the lock still stands; it only says less.
        }
      }
      leaving.addEventListener('abort', update)
      const shareWith = (pid: number, { argv, interruptible }: Command) => {
        commands = [...commands.slice(-15), { pid, program: argv[0]!, interruptible }]
        update()
      }
      return { shareWith, release: attempt.lock.release }
    }
    const { processes } = attempt.holder
    const held = parseLockNote(attempt.holder.note)
    const agent = processes.slice(0, 1).find(isRunning)
    const ours = held.id === run.id
    if (ours && agent && !held.leaving && held.channel !== run.channel)
      return { shareWith: () => {}, release: () => {} }
    // Our own agent from before a lost connection, which may not have noticed yet.
    if (ours && agent && tries === 0) signalProcess(agent.pid, 'SIGHUP')
    if (!ours && agent && !held.leaving && Date.now() > patientUntil) {
      const message = `run ${held.id} (${held.playbook}) by ${held.operator} has held this host since ${held.since}`
      throw new NodemendError('locked', message, {
        hint: `Wait for that run to end, or stop it with \`nodemend abort ${held.id}\`.`,
      })
    }
    if (tries === 5)
      progress(
        `waiting for the last task of run ${held.id} (process ${processes.findLast(isRunning)?.pid}); \`nodemend abort ${held.id}\` ends it`,
      )
    stopping.throwIfAborted()
    await sleep(50)
  }
}

/** What a note lacks reads as unknown, since the lock stands all the same. */
export function parseLockNote(value: unknown): LockNote {
  const note = isDict(value) ? value : {}
  const text = (name: string) => (typeof note[name] === 'string' ? note[name] : 'unknown')
  const commands = (Array.isArray(note.commands) ? note.commands : []).filter(isDict)
  return {
    id: text('id'),
    playbook: text('playbook'),
    operator: text('operator'),
    channel: text('channel'),
    since: text('since'),
    leaving: note.leaving === true,
    commands: commands.map(({ pid, program, interruptible }) => ({
      pid: Number(pid),
      program: String(program),
      interruptible: interruptible === true,
    })),
  }
}

export function lockPath(statePath: string): string {
  return join(statePath, 'lock')
}
