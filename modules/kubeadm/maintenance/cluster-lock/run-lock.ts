// Takes, renews and releases the two parts of the cluster's lock together: the lock files and the Lease.
import { hostname } from 'node:os'
import type { ActionContext } from '#controller/run/executor/action.ts'
import { holderName } from '#protocol/lock-holder.ts'
import type { TaskReply } from '#protocol/messages.ts'
import { LOCK_SECONDS, LockFiles } from './lock-files.ts'
import * as specs from './spec.ts'

/** For each API server to answer, where the run can do without. Less once all of them have failed to. */
const PATIENCE_SECONDS = { atFirst: 3, afterSilence: 1 }
/** Between tries for a Lease that the run has never had. */
const RETRY_MS = 10_000
const FINE: TaskReply = { result: { changed: false }, changes: [] }

const locks = new WeakMap<object, RunLock>()

export class RunLock {
  readonly files: LockFiles
  readonly #holder: string
  /** `unsure` once the API has been away, since it may come back with other data. */
  #lease: 'held' | 'unsure' | 'none' = 'none'
  #retry: { at: number; pending?: Promise<unknown>; loss?: TaskReply } = { at: 0 }

  static of({ run }: ActionContext): RunLock {
    if (!locks.has(run)) locks.set(run, new RunLock(holderName(process.pid, hostname(), run.id)))
    return locks.get(run)!
  }

  constructor(holder: string) {
    this.#holder = holder
    this.files = new LockFiles(holder)
  }

  get hasLease(): boolean {
    return this.#lease === 'held'
  }

  /** Gives the reply about the Lease, unless a file is another's. With `optional`, the files are taken even if that failed. */
  async tryToTake(context: ActionContext, optional: boolean): Promise<TaskReply> {
    const { refusal, expired } = await this.files.look(context)
    if (refusal) return lockedByFile(refusal)
    const reply = await this.#hold(context, {
      patience: optional ? patience(context) : undefined,
      preview: context.check,
      expired,
    })
    if (context.check) return reply
    const { isHeld } = context.run.lock
    const code = reply.error?.code ?? (reply.result.skipped ? 'api-unreachable' : undefined)
    const goesOn = !code || (optional && (code === 'api-error' || code === 'api-unreachable'))
    const rival = goesOn ? await this.files.take() : undefined
    if (!code && !rival) this.#lease = 'held'
    this.#retry = { at: Date.now() }
    if (isHeld) return rival ? lockedByFile(rival) : reply
    // The Lease may have been written, and kured's lock not.
    const halfTaken = code ? ['conflict', 'api-error', 'interrupted'].includes(code) : rival
    if (halfTaken) await Promise.allSettled([this.#releaseLease(context)])
    if (rival || (code && this.files.heldOn.length === 0)) await this.files.release()
    return rival ? lockedByFile(rival) : reply
  }

  keepUntilBlockEnd(context: ActionContext): void {
    const { lock, emit } = context.run
    const release = lock.keep({
      renew: () => this.#renew(context),
      release: () => this.#release(context).finally(() => this.files.release()),
      onLoss: (message) => emit({ type: 'warning', host: context.host, message }),
    })
    context.atBlockEnd(release)
  }

  async #renew(context: ActionContext): Promise<TaskReply> {
    const lease = this.#lease === 'none' ? this.#retryLease(context) : this.#renewLease(context)
    // A lost file must not wait for an API that hangs.
    void Promise.allSettled([lease])
    const loss = await this.files.renew()
    return loss ? lockedByFile(loss) : lease
  }

  async #renewLease(context: ActionContext): Promise<TaskReply> {
    const recover = this.#lease === 'held' ? undefined : this.#lease
    const reply = await this.#hold(context, {
      renewal: true,
      recover,
      patience: recover === 'none' ? patience(context) : undefined,
    })
    if (!reply.error && !reply.result.pending && !reply.result.skipped) this.#lease = 'held'
    else if (!recover && reply.error?.code === 'api-unreachable' && this.files.heldOn.length > 0) this.#lease = 'unsure'
    return reply
  }

  /** No step waits for it, since the API may stay down for the whole repair. */
  async #retryLease(context: ActionContext): Promise<TaskReply> {
    const retry = this.#retry
    if (!retry.pending && Math.abs(Date.now() - retry.at) >= RETRY_MS) {
      retry.at = Date.now()
      retry.pending = this.#renewLease(context)
        .then(
          (reply) => (retry.loss ??= reply.error?.code === 'locked' ? reply : undefined),
          () => {},
        )
        .finally(() => (retry.pending = undefined))
    }
    return retry.loss ?? FINE
  }

  async #release(context: ActionContext): Promise<void> {
    await this.#retry.pending
    if (this.#lease === 'none') return
    this.#lease = 'none'
    context.leaveBehind('lock', `the cluster's lock, which runs out within ${LOCK_SECONDS} s`)
    const reply = await this.#releaseLease(context, noApiAnswers(context) ? patience(context) : undefined)
    if (!reply.error) context.leaveBehind('lock')
  }

  #hold(context: ActionContext, args: Omit<specs.HoldRequest, 'holder' | 'seconds'>) {
    const options = { cluster: true, forLock: true, reconnect: !args.renewal, despiteStop: Boolean(args.renewal) }
    return context.call(specs.holdLock, { holder: this.#holder, seconds: LOCK_SECONDS, ...args }, options)
  }

  #releaseLease(context: ActionContext, seconds?: number): Promise<TaskReply> {
    const options = { cluster: true, forLock: true, despiteStop: true }
    return context.call(specs.releaseLock, { holder: this.#holder, patience: seconds }, options)
  }
}

function lockedByFile(message: string): TaskReply {
  const error = { code: 'locked' as const, message, hint: 'Wait until that work is over, and run again.' }
  return { result: { changed: false, byFile: true }, changes: [], error }
}

function patience(context: ActionContext): number {
  return PATIENCE_SECONDS[noApiAnswers(context) ? 'afterSilence' : 'atFirst']
}

function noApiAnswers({ run }: ActionContext): boolean {
  const { failureCount } = run.controlPlanes
  return failureCount.size > 0 && [...failureCount.values()].every((count) => count > 0)
}
