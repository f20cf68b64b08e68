import { setImmediate as nextTurn } from 'node:timers/promises'
import { NodemendError } from '#lib/errors.ts'
import type { AgentMethods, ControllerMethods, TaskReply } from '#protocol/messages.ts'
import type { Notify, Peer } from '#protocol/peer.ts'
import { Previews, type Sent } from './previews.ts'
import { ReadAhead, type Foresee, type Reading } from './read-ahead.ts'
import { parseReply } from './replies.ts'

export type Agent = Peer<AgentMethods, ControllerMethods>

/** The tasks of one host, over whichever connection it has: their files, a preview's overlay, and what was read ahead. */
export class TaskSender {
  /** Each with the steps that it reads ahead. The agent may transfer only the files of these. */
  readonly #tasksInHand = new Map<Sent, Sent[]>()
  readonly #previews = new Previews()
  readonly #ahead: ReadAhead

  constructor(reading: Reading) {
    this.#ahead = new ReadAhead(reading)
  }

  /** A new agent has to be taken through earlier tasks first. */
  get hasOverlay(): boolean {
    return this.#previews.tasks.length > 0
  }

  takeAhead(task: Sent): TaskReply | undefined {
    const reply = this.#ahead.take(task.request)
    if (reply && task.request.mode === 'check') this.#previews.note(task, reply)
    return reply
  }

  dropAhead(): void {
    this.#ahead.drop()
  }

  /** Works out the coming steps while the agent starts. They are only guesses, so it does not matter how early. */
  foreseeMeanwhile(foresee: Foresee | undefined): Foresee | undefined {
    if (!foresee || this.#ahead.reach === 0) return foresee
    const steps = nextTurn().then(() => foresee(this.#ahead.reach))
    // Nobody waits for them if the agent does not start.
    steps.catch(() => {})
    return async (most) => (await steps).slice(0, most)
  }

  send(agent: Agent, task: Sent, notify?: Notify, foresee?: Foresee): Promise<TaskReply> {
    const send = () => this.#send(agent, task, notify, foresee)
    if (task.request.mode !== 'check') return send()
    return this.#previews.add(agent, task, (earlier) => this.#send(agent, earlier), send)
  }

  readPiece({ sha256: hash, offset }: ControllerMethods['body'][0]): string {
    const find = (tasks: Sent[]) => tasks.find(({ offers }) => offers?.has(hash))?.offers
    const offers = find([...this.#tasksInHand].flat(2)) ?? find(this.#previews.tasks)
    if (!offers) throw new NodemendError('protocol', 'the agent asked for a file that it was not offered')
    return offers.readPiece(hash, offset).toString('base64')
  }

  writePiece({ step, offset, data }: ControllerMethods['piece'][0]): null {
    const download = [...this.#tasksInHand.keys()].find(({ request }) => request.step.key === step)?.download
    if (!download) throw new NodemendError('protocol', 'the agent sent a file that it was not asked for')
    download.write(offset, Buffer.from(String(data), 'base64'))
    return null
  }

  async #send(agent: Agent, task: Sent, notify?: Notify, foresee?: Foresee): Promise<TaskReply> {
    // Another task in hand may yet change what would be read.
    const isAlone = this.#tasksInHand.size === 0
    this.#tasksInHand.set(task, [])
    try {
      const stretch = await this.#ahead.begin(isAlone ? foresee : undefined)
      this.#tasksInHand.set(task, stretch.steps)
      const ahead = stretch.steps.length > 0 ? stretch.steps.map(({ request }) => request) : undefined
      const request = { ...task.request, ahead, adopt: this.#ahead.toAdopt(agent) }
      const { ahead: replies = [], ...reply } = parseReply('task', await agent.request('task', request, notify))
      stretch.keep(agent, replies)
      return reply
    } finally {
      this.#tasksInHand.delete(task)
    }
  }
}
