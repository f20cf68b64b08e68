import { createInterface } from 'node:readline'
import { Writable } from 'node:stream'
import { NodemendError } from '#lib/errors.ts'
import type { Ask } from '../model/events.ts'
import { maskText } from '../secrets/index.ts'
import type { Screen } from './screen.ts'
import { linesOf, renderLine } from './text.ts'

interface Terminal {
  input: NodeJS.ReadableStream
  output: NodeJS.WritableStream & { columns?: number }
  /** Ends the open question, and refuses the queued ones. */
  interrupt: AbortSignal
  /** While a line is being edited, Ctrl-C comes as a key and not as a signal. */
  onCtrlC: () => void
}

/** Asks one question at a time, while the screen stands still. */
export function queueQuestions(screen: Screen, terminal: Terminal): Ask {
  let queue: Promise<unknown> = Promise.resolve()
  return (question, { hidden = false } = {}) => {
    const answer = queue.then(() => screen.yieldTo(() => askOne(question, hidden, terminal)))
    queue = answer.catch(() => undefined)
    return answer
  }
}

async function askOne(question: string, hidden: boolean, terminal: Terminal): Promise<string> {
  const { input, output, interrupt, onCtrlC } = terminal
  const unanswered = new NodemendError('interrupted', 'The question was left unanswered.')
  if (interrupt.aborted) throw unanswered
  const lines = linesOf(maskText(question).trimEnd()).map((line) => renderLine(line, false))
  const prompt = `${lines.pop()} `
  const echo = hidden ? new Writable({ write: (_chunk, _encoding, done) => done() }) : output
  // Echo is off before the prompt shows, so that a quick typist's password is not printed.
  const editor = createInterface({ input, output: echo, terminal: true, historySize: 0, signal: interrupt })
  output.write(lines.map((line) => `${line}\n`).join('') + (hidden ? prompt : ''))
  const answer = await new Promise<string | undefined>((resolve) => {
    editor.on('SIGINT', onCtrlC).on('close', () => resolve(undefined))
    editor.question(prompt, resolve)
  })
  editor.close()
  if (hidden || answer === undefined) output.write('\n')
  if (answer === undefined) throw unanswered
  return answer
}
