import { isRunning, lockHolder } from '#lib/pid-lock.ts'
import type { Leftovers } from '../api/host.ts'
import { lockPath, parseLockNote } from './host-lock.ts'
import { Journal } from './journal.ts'
import { readPending } from './pending.ts'
import { temporariesOf } from './temporaries.ts'

/** It takes no lock and writes nothing. */
export function readLeftovers(statePath: string): Leftovers {
  const holder = lockHolder(lockPath(statePath))
  const processes = holder?.processes.flatMap((each, at) =>
    isRunning(each) ? { pid: each.pid, isAgent: at === 0 } : [],
  )
  const { id, playbook, operator, since, leaving } = parseLockNote(holder?.note)
  return {
    lock: processes && { run: id, playbook, operator, since, leaving, processes },
    temporary: readPending(statePath).runs.map((run) => ({
      run,
      changes: temporariesOf(new Journal(statePath, run)).map(({ report }) =>
        [report.summary, report.why].filter(Boolean).join(': '),
      ),
    })),
  }
}
