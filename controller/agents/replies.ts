import * as z from 'zod/mini'
import { fromErrorData, NodemendError, toErrorData, type ErrorData } from '#lib/errors.ts'
import type { AgentMethods } from '#protocol/messages.ts'
import type { Notify } from '#protocol/peer.ts'
import type { Emit } from '../model/events.ts'
import { changeReports, dict, optionalText, text, texts } from '../model/shapes.ts'

const LONGEST_HELD_OUTPUT = 64 * 1024
const DEEPEST_REPLY = 200

const error = z.pipe(
  dict,
  z.transform((data) => toErrorData(fromErrorData(data as unknown as ErrorData))),
)
const optionalTexts = z.optional(texts)
const undoSteps = z.array(z.looseObject({ key: text, name: text, order: z.number(), changes: changeReports }))
const taskReply = z.looseObject({
  result: dict,
  changes: changeReports,
  error: z.optional(error),
  unknown: optionalText,
  warnings: optionalTexts,
  unverified: optionalTexts,
  pendingHandlers: optionalTexts,
})

const REPLIES: Record<keyof AgentMethods, z.ZodMiniType> = {
  ping: z.unknown(),
  info: z.looseObject({ controlPlane: z.boolean() }),
  task: z.extend(taskReply, { ahead: z.optional(z.array(taskReply)) }),
  stop: texts,
  release: changeReports,
  'clear-handlers': z.unknown(),
  finish: changeReports,
  abort: z.looseObject({ cleared: texts, left: texts, warnings: optionalTexts }),
  'undo-plan': z.looseObject({ recorded: texts, steps: undoSteps, replays: undoSteps, refusals: z.array(error) }),
  'undo-step': changeReports,
  'undo-settle': changeReports,
  'put-back': taskReply,
}

/** A host that answers nonsense fails alone, here, and not in some reader of its events. */
export function parseReply<Name extends keyof AgentMethods>(method: Name, reply: unknown): AgentMethods[Name][1] {
  const parsed = isShallow(reply, DEEPEST_REPLY) ? z.safeParse(REPLIES[method], reply) : undefined
  if (!parsed?.success) throw new NodemendError('protocol', 'the agent sent a reply of the wrong shape')
  return parsed.data as AgentMethods[Name][1]
}

/** Turns an agent's notices into events. Output goes by whole lines and whole keys, so that no secret is cut in two. */
export function noticesAsEvents(emit: Emit, host: string): { notify: Notify; flush: () => void } {
  const held = { stdout: '', stderr: '' }
  const pass = (stream: keyof typeof held, length: number) => {
    if (length > 0) emit({ type: 'output', host, stream, text: held[stream].slice(0, length) })
    held[stream] = held[stream].slice(length)
  }
  const notify: Notify = (notice) => {
    if (notice.type === 'warning') return emit({ type: 'warning', host, message: String(notice.text) })
    if (notice.type !== 'output') {
      const left = notice.millisecondsLeft
      const deadline = typeof left === 'number' ? Date.now() + left : undefined
      return emit({ type: 'progress', host, text: String(notice.text), deadline })
    }
    const stream = notice.stream === 'stderr' ? 'stderr' : 'stdout'
    const text = (held[stream] += String(notice.text))
    const begin = text.lastIndexOf('-----BEGIN ')
    const whole = begin > text.lastIndexOf('-----END ') ? begin : text.length
    pass(stream, text.length > LONGEST_HELD_OUTPUT ? text.length : text.slice(0, whole).lastIndexOf('\n') + 1)
  }
  const flush = () => {
    pass('stdout', held.stdout.length)
    pass('stderr', held.stderr.length)
  }
  return { notify, flush }
}

function isShallow(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return true
  return levels > 0 && Object.values(value).every((item) => isShallow(item, levels - 1))
}
