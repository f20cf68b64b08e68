import { setTimeout as sleep } from 'node:timers/promises'
import { isRunning, lockHolder, signalProcess } from '#lib/pid-lock.ts'
import type { AbortReply, AbortRequest } from '#protocol/messages.ts'
import type { Notify } from '#protocol/peer.ts'
import { describeTemporary } from '#protocol/temporary.ts'
import { lockPath, parseLockNote } from '../journal/host-lock.ts'
import { Journal } from '../journal/journal.ts'
import { temporariesOf } from '../journal/temporaries.ts'
import { endProcessGroup } from '../os/processes.ts'
import type { Session } from './session.ts'

/** For an agent to record how its command ended, and leave. */
const EXIT_MS = 3000

/** Ends what another run still does on this host, and undoes its temporary changes. */
export async function abortRun(request: AbortRequest, session: Session, notify: Notify): Promise<AbortReply> {
  const { statePath } = session.agent
  const ending = await endProcesses(request, statePath)
  const inPlace = () => temporariesOf(new Journal(statePath, request.target))
  const before = inPlace()
  if (before.length === 0) return ending
  // Whoever takes the lock undoes them.
  const warnings = ending.busy ? [] : (await session.lockedRun(request.run, notify)).startupNotices?.warnings
  await session.end()
  const left = inPlace()
  const undone = before.filter(({ id }) => !left.some((entry) => entry.id === id))
  return {
    busy: ending.busy,
    cleared: [...ending.cleared, ...undone.map(({ report }) => describeTemporary(report))],
    left: [...ending.left, ...left.map(({ report }) => describeTemporary(report))],
    warnings: left.length > 0 ? warnings : undefined,
  }
}

async function endProcesses({ target, controller, grace }: AbortRequest, statePath: string): Promise<AbortReply> {
  const holder = () => {
    const found = lockHolder(lockPath(statePath))
    const note = parseLockNote(found?.note)
    return found && note.id === target ? { ...found, note } : undefined
  }
  const commands = () => {
    const { processes = [], note } = holder() ?? {}
    const running = processes.slice(1).filter(isRunning)
    return running.map(({ pid }) => ({
      pid,
      program: 'a command',
      ...note?.commands?.find((each) => each.pid === pid),
    }))
  }
  const awaitEnd = async (milliseconds: number) => {
    for (const deadline = Date.now() + milliseconds; holder() && Date.now() < deadline;) await sleep(50)
  }
  const first = holder()
  if (!first) return { cleared: [], left: [] }
  const agent = first.processes.slice(0, 1).find(isRunning)
  if (agent && !first.note.leaving && controller === 'elsewhere')
    return { busy: true, cleared: [], left: [`the run itself, which ${first.note.operator} has to stop`] }

  let ended: ReturnType<typeof commands> = []
  if (controller !== 'running') {
    if (agent) signalProcess(agent.pid, 'SIGHUP')
    await awaitEnd(grace * 1000)
    ended = commands().filter(({ interruptible }) => interruptible)
    await Promise.all(ended.map(({ pid }) => endProcessGroup(pid)))
    await awaitEnd(EXIT_MS)
  }
  const cleared = ended.map(({ pid, program }) => `process ${pid} (${program})`)
  if (!holder()) return { cleared: [...cleared, "the host's lock"], left: [] }
  const uncut = commands().map(({ pid, program }) => `process ${pid} (${program}), which must not be cut short`)
  return { busy: true, cleared, left: [...uncut, "the host's lock, until the running step has finished"] }
}
