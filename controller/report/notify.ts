import { setTimeout as sleep } from 'node:timers/promises'
import { messageOf, NodemendError } from '#lib/errors.ts'
import { readIfThere } from '#lib/stored.ts'
import { count } from '#lib/words.ts'
import type { IssueChanges } from '../drift/issue-changes.ts'
import { countsOf, describeCounts } from '../drift/report.ts'
import { STATUS_WORDS, type DriftReport, type StandingIssue } from '../model/drift.ts'
import { hostLines } from './drift.ts'
import { entriesOf } from './model/entries.ts'
import { renderLine, type Line } from './text.ts'

const PAYLOAD_VERSION = 1
const PATIENCE = { timeout: 10_000, pauses: [1000, 4000] }
/** Slack splits a longer message, and with it the code block that keeps a host's words inert. */
const LONGEST_TEXT = 3500
const MOST_LISTED = 200

/** A URL, or `@FILE` that holds one. A webhook's path is its password, so no message quotes it. */
export function webhookOf(given: string): URL {
  const file = given.startsWith('@') ? given.slice(1) : undefined
  const text = file === undefined ? given : readIfThere(file)?.trim()
  if (text === undefined)
    throw new NodemendError('unreadable-file', `--notify: there is no file ${file}`, { hint: 'Check the path.' })
  if (/^https?:\/\/\S+$/i.test(text) && URL.canParse(text)) return new URL(text)
  throw new NodemendError('usage', `--notify: ${file === undefined ? 'this is not' : `${file} does not hold`} a URL`, {
    hint: 'Give one http or https URL, or @FILE with one in it.',
  })
}

export function payloadOf(verdict: DriftReport, { raised, resolved }: IssueChanges): object {
  const { watch, title, run, time, status, issues, uncompared } = verdict
  const listed = (some: StandingIssue[]) =>
    some.slice(0, MOST_LISTED).map(({ key, kind, host, check, title: what, severity, detail, hint, since }) => {
      return { key, kind, host, check, title: what, severity, detail, hint, since }
    })
  const counts = countsOf(issues)
  const facts = [describeCounts(counts), resolved.length > 0 && `${resolved.length} resolved`].filter(Boolean)
  const text = [
    `*${STATUS_WORDS[status]}*: ${facts.join(', ')} · \`${inert([title])}\``,
    codeBlock(hostLines(entriesOf(raised), resolved)),
  ].join('\n')
  const news = { new: listed(raised), resolved: listed(resolved) }
  return { version: PAYLOAD_VERSION, text, watch, title, run, time, status, counts, uncompared, ...news }
}

/** Tries again after a timeout, a lost connection, a 429 or a 5xx. */
export async function post(webhook: URL, payload: object, { timeout, pauses } = PATIENCE): Promise<void> {
  const url = Object.assign(new URL(webhook), { username: '', password: '' })
  const login = Buffer.from(`${unescape(webhook.username)}:${unescape(webhook.password)}`, 'latin1').toString('base64')
  const headers = { 'content-type': 'application/json', ...(webhook.username && { authorization: `Basic ${login}` }) }
  const request = { method: 'POST', headers, body: JSON.stringify(payload), redirect: 'manual' } as const
  for (let tries = 1; ; tries++) {
    const answer = await fetch(url, { ...request, signal: AbortSignal.timeout(timeout) }).then(
      async ({ status, body }) => (await body?.cancel(), status),
      (error: Error) => (error.name === 'TimeoutError' ? 'no answer in time' : messageOf(error.cause ?? error)),
    )
    if (typeof answer === 'number' && answer < 300) return
    const mayPass = typeof answer === 'string' || answer === 429 || answer >= 500
    if (!mayPass || tries > pauses.length) {
      const why = typeof answer === 'number' ? `status ${answer}` : answer
      throw new NodemendError('task-failed', `${url.origin} was not notified: ${why}, in ${count(tries, 'attempt')}`)
    }
    await sleep(pauses[tries - 1])
  }
}

function codeBlock(lines: Line[]): string {
  const texts = lines.map(inert)
  let room = LONGEST_TEXT
  const shown = texts.filter((text) => (room -= text.length + 1) > 0)
  const rest = shown.length < texts.length ? [`… and ${count(texts.length - shown.length, 'more line')}`] : []
  return ['```', ...shown, ...rest, '```'].join('\n')
}

/** Slack reads `<…>` as a link or a mention, and a backtick would end the code. */
function inert(line: Line): string {
  const escapes: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '`': 'ˋ' }
  return renderLine(line, false, 300).replace(/[&<>`]/g, (character) => escapes[character]!)
}
