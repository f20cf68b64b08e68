import type { TaskReply, TaskRequest } from '#protocol/messages.ts'
import type { Download, Offers } from './transfers.ts'

export interface Sent {
  request: TaskRequest
  offers?: Offers
  download?: Download
}

interface Overlay {
  /** The tasks that put something in it. */
  tasks: Sent[]
  /** The agent that has it, or will once `ready` resolves. */
  agent?: object
  ready?: Promise<void>
}

export const FILE_KINDS = ['write', 'mkdir', 'attributes', 'link', 'remove', 'move']

/** A preview's file changes live in the agent's memory, so a new agent is taken through the same tasks first. */
export class Previews {
  readonly #overlays = new Map<string | undefined, Overlay>()

  /** A later task may read a large file that an earlier one only planned to fetch. */
  get tasks(): Sent[] {
    return [...this.#overlays.values()].flatMap(({ tasks }) => tasks)
  }

  async add(
    agent: object,
    task: Sent,
    sendAgain: (earlier: Sent) => Promise<unknown>,
    send: () => Promise<TaskReply>,
  ): Promise<TaskReply> {
    const overlay = this.#overlayOf(task)
    const restore = async (tasks: Sent[]) => {
      for (const earlier of tasks) await sendAgain(earlier)
    }
    if (overlay.agent !== agent) Object.assign(overlay, { agent, ready: restore([...overlay.tasks]) })
    await overlay.ready
    const reply = await send()
    this.note(task, reply)
    return reply
  }

  note(task: Sent, { changes }: TaskReply): void {
    if (changes.some(({ kind }) => FILE_KINDS.includes(kind))) this.#overlayOf(task).tasks.push(task)
  }

  #overlayOf({ request: { overlay: name } }: Sent): Overlay {
    return this.#overlays.get(name) ?? this.#overlays.set(name, { tasks: [] }).get(name)!
  }
}
