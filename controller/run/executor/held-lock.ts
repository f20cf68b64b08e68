import { setTimeout as sleep } from 'node:timers/promises'
import { NodemendError } from '#lib/errors.ts'
import type { TaskReply } from '#protocol/messages.ts'

const RENEWAL_MS = 10_000
const FRESH_MS = 1000
/** How long a renewal may hold tasks up, by whether the one before it got through. */
const PATIENCE_MS = { answered: 5000, silent: 1000 }

interface Lease {
  renew: () => Promise<TaskReply>
  release: () => Promise<unknown>
  onLoss: (message: string) => void
}

/** A run's hold on the cluster's lock. A loss lasts for the rest of the run. */
export class HeldLock {
  /** The attempt to take it that is under way, which the hosts of a batch share. */
  taking: Promise<TaskReply> | undefined
  #lease: Lease | undefined
  #users = 0
  #timer: NodeJS.Timeout | undefined
  #renewal: { reply: Promise<TaskReply | undefined>; overdue: Promise<void> } | undefined
  /** By the wall clock, which also counts the time that a laptop slept. */
  #confirmed = 0
  #silent = false
  #loss: string | undefined

  get isHeld(): boolean {
    return this.#lease !== undefined
  }

  /** Keeps renewing it until each caller has called the function that it got. */
  keep(lease: Lease): () => Promise<void> {
    if (this.#users++ === 0) {
      this.#lease = lease
      this.#confirmed = Date.now()
      this.#silent = false
      this.#timer = setInterval(() => void this.renew(), RENEWAL_MS).unref()
    }
    return async () => {
      if (--this.#users === 0) await this.#release()
    }
  }

  /** Throws if the lock is lost. An API that does not answer is no loss: the run may be restarting the only one. */
  async confirm(): Promise<void> {
    if (this.#isDue()) await Promise.race([this.renew(), this.#renewal!.overdue])
    this.throwIfLost()
  }

  throwIfLost(): void {
    if (this.#loss === undefined) return
    throw new NodemendError('locked', this.#loss, {
      hint: 'Someone else may be disrupting the cluster. Wait until that work is over, and resume this run.',
    })
  }

  /** Joins the renewal that is under way, if one is. Undefined if no agent took the request. */
  renew(): Promise<TaskReply | undefined> {
    this.#renewal ??= {
      overdue: sleep(PATIENCE_MS[this.#silent ? 'silent' : 'answered'], undefined, { ref: false }),
      reply: this.#renew(this.#lease!).finally(() => (this.#renewal = undefined)),
    }
    return this.#renewal.reply
  }

  #isDue(): boolean {
    return this.isHeld && this.#loss === undefined && Math.abs(Date.now() - this.#confirmed) > FRESH_MS
  }

  async #renew(lease: Lease): Promise<TaskReply | undefined> {
    const ask = () => lease.renew().catch(() => undefined)
    let reply = await ask()
    // The other writer may be a late request of our own. Only a second look tells.
    if (reply?.error?.code === 'conflict') reply = await ask()
    this.#silent = !reply || reply.error?.code === 'api-unreachable'
    if (reply && !reply.error) this.#confirmed = Date.now()
    if (reply?.error?.code === 'locked') {
      clearInterval(this.#timer)
      this.#loss = `this run has lost the cluster's lock: ${reply.error.message}`
      lease.onLoss(this.#loss)
    }
    return reply
  }

  async #release(): Promise<void> {
    const lease = this.#lease!
    clearInterval(this.#timer)
    // A loss during the block's last task must still stop the next batch.
    await (this.#isDue() && !this.#silent ? this.renew() : this.#renewal?.reply)
    this.#lease = undefined
    // If this fails, the lock runs out by itself.
    await Promise.allSettled([lease.release()])
  }
}
