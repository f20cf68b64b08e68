import { dirname } from 'node:path'
import type { Emit, Outcome } from '../events.ts'
import { loadInventory } from '../inventory/index.ts'
import { BatchLog } from './batch-log.ts'
import { Checkpoint } from './checkpoint.ts'
import { HeldLock } from './held-lock.ts'
import { runPlays } from './plays.ts'
import type { Run } from './state.ts'

type Given = Pick<
  Run,
  | 'id'
  | 'playbook'
  | 'inventory'
  | 'settings'
  | 'operator'
  | 'emit'
  | 'fleet'
  | 'checkpoint'
  | 'elevated'
  | 'onChange'
  | 'preview'
  | 'keepsGoing'
  | 'isDriftCheck'
>

export function newRun(given: Given & Partial<Pick<Run, 'started' | 'batches'>>): Run {
  return {
    started: Date.now(),
    batches: new BatchLog(),
    ...given,
    hosts: new Map(),
    used: new Map(),
    owed: new Map(),
    quietSteps: [],
    unverified: [],
    left: new Map(),
    gateways: { strikes: new Map(), probed: new Set() },
    lock: new HeldLock(),
    startAt: given.settings.startAtTask,
    order: 0,
    confirmed: false,
  }
}

/** What the rest of the run would change: a second pass that replays it up to here and goes on in check mode. */
export async function previewRest(run: Run): Promise<Outcome[]> {
  // add_host and group_by of the preview must not reach the real run.
  const inventory = loadInventory(run.inventory.sources, { playbookDir: dirname(run.playbook.path) })
  const { preview, steps } = previewOf(run, 'confirm')
  await runPlays({ ...preview, inventory, checkpoint: run.checkpoint.fork() })
  return steps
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
