import type { Emit, Outcome } from '../../model/events.ts'
import type { Play } from '../../playbook/model.ts'
import { BatchLog } from '../../store/batch-log.ts'
import { Checkpoint } from '../../store/checkpoint.ts'
import { Facts } from '../executor/facts.ts'
import { HeldLock } from '../executor/held-lock.ts'
import type { Batch, HostState, Run, RunSetup } from '../executor/state.ts'

export function newRun(
  given: RunSetup & Partial<Pick<Run, 'started' | 'batches' | 'facts' | 'answers' | 'jobs'>>,
): Run {
  return {
    started: Date.now(),
    batches: new BatchLog(),
    answers: new Map(),
    jobs: new Map(),
    ...given,
    facts: given.facts ?? new Facts(given),
    hosts: new Map(),
    used: new Map(),
    inheritedHandlers: new Map(),
    quietSteps: [],
    unverified: [],
    left: new Map(),
    controlPlanes: { failureCount: new Map(), probed: new Set() },
    lock: new HeldLock(),
    startAt: given.settings.startAtTask,
    order: 0,
    confirmed: false,
  }
}

export function newBatch(run: Run, play: Play, playHosts: HostState[], hosts: HostState[]): Batch {
  return {
    run,
    play,
    playHosts,
    hosts,
    handlers: [...play.handlers],
    exported: [],
    includedRoles: [],
    varsFiles: new Map(),
    notified: new Map(),
    pendingHandlers: new Map(),
    rolesDone: new Map(),
    ended: new Set(),
    errorsCleared: new Set(),
    endPlay: false,
    halted: false,
  }
}

/** A pass that changes and stores nothing. `steps` gets the outcomes that would change something, or are in doubt. */
export function previewOf(run: Run, overlay: string): { preview: Run; steps: Outcome[] } {
  const steps: Outcome[] = []
  const emit: Emit = (event) => {
    if (event.type === 'progress' || event.type === 'debug') run.emit(event)
    if (event.type !== 'result' && event.type !== 'item') return
    const { type, ...outcome } = event
    // A loop's items have spoken for it.
    if (outcome.replayed || outcome.ignored || (type === 'result' && Array.isArray(outcome.result.results))) return
    if (outcome.error) steps.push({ ...outcome, unknown: `its preview failed: ${outcome.error.message}` })
    else if (outcome.unknown || outcome.changes.length > 0 || (outcome.result.censored && outcome.result.changed))
      steps.push(outcome)
  }
  const unstored = { checkpoint: new Checkpoint(), batches: new BatchLog(), onChange: () => {} }
  return { preview: newRun({ ...run, ...unstored, emit, preview: overlay }), steps }
}
