// The replies that an agent has given before their turn. One is used only for the very request that it answers, and only
// if nothing has had an effect anywhere since it was asked for. So a wrong guess costs time, and changes no result.
import { sha256 } from '#lib/data.ts'
import type { TaskReply, TaskRequest } from '#protocol/messages.ts'
import { effectsOfTemplates } from '../template/index.ts'
import type { Sent } from './previews.ts'

/** A host also changes by itself. */
const OLDEST_MS = 30_000
const GROWTH = 4

/** What the connections of a run share. */
export interface Reading {
  mostAhead: number
  /** How often something may have changed, on any host or on the controller. */
  effects: number
}

/** Gives the steps that are likely to come next. */
export type Foresee = (most: number) => Promise<Sent[]>

interface Stretch {
  effects: number
  /** By the wall clock, which also counts the time that a laptop slept. */
  asked: number
  /** How many of the steps that were sent have not been used. */
  unused: number
  replies: { fingerprint: string; reply: TaskReply }[]
  agent?: object
}

export class ReadAhead {
  readonly #reading: Reading
  #stretch: Stretch | undefined
  #isDropped = false
  /** It falls to nothing when steps were sent in vain, and grows again while nothing has an effect. */
  #reach: number
  #toAdopt: { agent?: object; key: string } | undefined

  constructor(reading: Reading) {
    this.#reading = reading
    this.#reach = reading.mostAhead
  }

  get reach(): number {
    return this.#reach
  }

  /** The reply to this request, if it is the next that was read and still holds. */
  take(request: TaskRequest): TaskReply | undefined {
    const stretch = this.#stretch
    if (!stretch?.replies[0] || this.#isDropped || stretch.effects !== this.#effects) return undefined
    if (Math.abs(Date.now() - stretch.asked) > OLDEST_MS) return undefined
    if (stretch.replies[0].fingerprint !== fingerprintOf(request)) return undefined
    stretch.unused--
    if (request.mode === 'check') this.#toAdopt = { agent: stretch.agent, key: request.step.key }
    return stretch.replies.shift()!.reply
  }

  /** For any other request to the agent, and for a lost connection. */
  drop(): void {
    this.#isDropped = true
  }

  /** Just before a request is sent. Gives the steps to send with it, and takes their replies. */
  async begin(foresee: Foresee | undefined) {
    const last = this.#stretch
    const stretch: Stretch = { effects: this.#effects, asked: Date.now(), unused: 0, replies: [] }
    this.#stretch = stretch
    this.#isDropped = false
    if (last?.unused) this.#reach = 0
    if (last?.effects === stretch.effects)
      this.#reach = Math.min(Math.max(this.#reach, 1) * GROWTH, this.#reading.mostAhead)
    const steps = foresee && this.#reach > 0 ? await foresee(this.#reach) : []
    stretch.unused = steps.length
    const keep = (agent: object, replies: TaskReply[]) => {
      stretch.agent = agent
      stretch.replies = replies
        .slice(0, steps.length)
        .map((reply, index) => ({ fingerprint: fingerprintOf(steps[index]!.request), reply }))
    }
    return { steps, keep }
  }

  /** The last previewed step that was used, which the agent has yet to hear of. A new agent gets the steps themselves. */
  toAdopt(agent: object): string | undefined {
    const due = this.#toAdopt
    this.#toAdopt = undefined
    return due?.agent === agent ? due.key : undefined
  }

  get #effects(): number {
    return this.#reading.effects + effectsOfTemplates()
  }
}

/** All that a reply can depend on. The rest of a request matters only to a step that changes the host. */
function fingerprintOf({ step, diff, stream: _, run: __, ...request }: TaskRequest): string {
  const { key, neverChanged, redact, again } = step
  return sha256(JSON.stringify([request, key, neverChanged, redact, again, request.mode === 'check' && diff]))
}
