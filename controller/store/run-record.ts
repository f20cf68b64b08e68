// What the controller keeps of a run: its record in runs/ID/run.json, and its events beside that.
import * as z from 'zod/mini'
import type { Parse } from '#lib/stored.ts'
import { STATUSES } from '../model/drift.ts'
import type { RunEvent } from '../model/events.ts'
import { GATHERINGS, type PlayDefaults, type RunSettings } from '../model/options.ts'
import { changeReports, dict, errorData, optionalFlag, optionalText, parserFor, text, texts } from '../model/shapes.ts'

const recaps = z.record(
  text,
  z.record(z.enum(['ok', 'changed', 'failed', 'unreachable', 'skipped', 'rescued', 'ignored']), z.number()),
)

const playDefaults: z.ZodMiniType<PlayDefaults> = z.partial(
  z.object({
    gathering: z.enum(GATHERINGS),
    factCache: z.object({ folder: text, prefix: text, seconds: z.number() }),
    injectsFacts: z.boolean(),
    strategy: text,
    forceHandlers: z.boolean(),
    anyErrorsFatal: z.boolean(),
    needsHandlers: z.boolean(),
    noLog: z.boolean(),
    taskTimeout: z.number(),
    poll: z.number(),
    becomeUser: text,
    variables: z.record(text, text),
    patience: z.record(text, text),
  }),
)

const settings: z.ZodMiniType<RunSettings> = z.object({
  inventory: texts,
  limit: optionalText,
  extraVars: dict,
  tags: texts,
  skipTags: texts,
  startAtTask: optionalText,
  check: z.boolean(),
  diff: z.boolean(),
  forks: z.number(),
  become: optionalFlag,
  becomeUser: optionalText,
  forceHandlers: optionalFlag,
  configFile: optionalText,
  plays: z.optional(playDefaults),
  login: z.partial(
    z.object({
      user: text,
      privateKey: text,
      connection: text,
      timeout: z.number(),
      variables: z.record(text, text),
      acceptsNewKeys: z.boolean(),
    }),
  ),
})

const runRecord = z.object({
  id: text,
  command: text,
  playbook: z.object({ name: text, path: text, digest: text }),
  /** The hosts and the task of an `exec`. */
  adHoc: optionalText,
  settings,
  /** Extra variables that held a secret and were not stored. `resume` needs them again. */
  withheld: texts,
  hosts: texts,
  started: text,
  ended: optionalText,
  status: z.enum(['running', 'broken-off', 'ok', 'failed']),
  changed: z.boolean(),
  recap: z.optional(recaps),
  /** Of a drift check. */
  verdict: z.optional(z.enum(STATUSES)),
  /** How many problems doctor found. */
  findings: z.optional(z.number()),
  /** One of the findings is an error. */
  severe: optionalFlag,
  /** One of doctor's checks crashed or timed out. */
  incomplete: optionalFlag,
  /** How it had ended when it was last resumed. */
  resumed: z.optional(z.enum(['broken-off', 'failed'])),
  rollbackOf: optionalText,
  rolledBackBy: optionalText,
  /** The new run that `resume` started in its place, after an upgrade. */
  continuedBy: optionalText,
})

export type RunRecord = z.infer<typeof runRecord>
export const parseRunRecord = parserFor(runRecord)

const outcome = z.object({
  host: text,
  task: text,
  module: text,
  status: text,
  changes: changeReports,
  result: dict,
  error: z.optional(errorData),
})

/** The parts of each event that its readers take apart. Masking may have made text of any number. */
const EVENTS = new Map<unknown, z.ZodMiniType>([
  ['run', z.object({ run: text, hosts: texts })],
  ['play', z.object({ name: text, hosts: texts })],
  ['task', z.object({ name: text, hosts: texts })],
  ['item', outcome],
  ['result', outcome],
  ['plan', z.object({ steps: z.array(outcome) })],
  ['released', z.object({ host: text, changes: changeReports })],
  ['finding', z.object({ check: text, message: text })],
  ['drift', z.object({ status: text, issues: z.array(dict) })],
  ['warning', z.object({ message: text })],
  ['error', z.object({ error: errorData })],
  ['summary', z.object({ hosts: recaps, unverified: z.array(dict) })],
])

export const parseEvent: Parse<RunEvent> = (value) => {
  const shape = EVENTS.get(value.type) ?? z.object({ type: text })
  return z.safeParse(shape, value).success ? (value as RunEvent) : undefined
}
