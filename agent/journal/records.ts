// The records of a journal, and the shape that each must have before a resume or a rollback acts on it.
import { isDict, type Dict } from '#lib/data.ts'
import { NodemendError, type ErrorCode, type ErrorData } from '#lib/errors.ts'
import { dictOf, either, isFlag, isNumber, isText, isTexts, listOf, oneOf, optional, shape } from '#lib/shape.ts'
import type { Guard } from '#lib/shape.ts'
import type { Change, ChangeOf, ChangeReport, FileChange } from '#protocol/change.ts'
import type { Step, TaskReply } from '#protocol/messages.ts'
import type { Observed } from '../changes/handler.ts'

export interface Intent {
  id: string
  /** `harmless` is the stored name of the step's `neverChanged`. */
  step: Pick<Step, 'key' | 'name' | 'order' | 'block'> & { harmless?: boolean }
  /** The user that the task asked for. */
  user?: string
  /** Without bulk: a file's content is only its hash, and a command has no input or environment. */
  change: Change
  /** Of the whole change, to know it when the step is planned again. */
  digest: string
  report: ChangeReport
  /** Neither of these means that there is no way back. */
  inverse?: Change[]
  replay?: Change
  before?: Observed
}

export interface Outcome {
  value?: unknown
  error?: ErrorData
  after?: Observed
}

export type JournalRecord =
  | { intent: Intent }
  | { of: string; outcome: Outcome }
  | { of: string; undone: true }
  | { step: string; reply: TaskReply }

type Fields<C> = C extends unknown ? Omit<C, 'kind'> : never

const path = isText
const attributes = { path, mode: optional(isNumber), uid: optional(isNumber), gid: optional(isNumber) }
const isUnitAction = oneOf('start', 'stop', 'restart', 'reload', 'enable', 'disable', 'mask', 'unmask')
const isRequest = shape({
  url: isText,
  method: isText,
  headers: dictOf(isText),
  followRedirects: isFlag,
  timeout: isNumber,
  useProxy: isFlag,
  verify: isFlag,
})
const isNewCluster = shape({
  members: listOf(shape({ name: isText, peerUrls: isTexts })),
  token: isText,
  revision: isNumber,
})

const assumes = optional(listOf((value): value is FileChange => isFileChange(value)))

const account = { name: isText, to: optional(isDict), options: optional(isTexts) }

const CHANGES: { [Kind in Change['kind']]: Guard<Fields<ChangeOf<Kind>>> } = {
  write: shape({ ...attributes, content: shape({ saved: isText }), twin: optional(isText) }),
  mkdir: shape({ ...attributes, twin: optional(isText) }),
  attributes: shape({ ...attributes, times: optional(shape({ access: isNumber, modify: isNumber })) }),
  link: shape({ ...attributes, target: isText }),
  remove: shape({ path, onlyEmpty: optional(isFlag) }),
  move: shape({ path, to: isText }),
  unmount: shape({ path }),
  mount: shape({ path, action: oneOf('mount', 'remount', 'unmount'), options: optional(isTexts) }),
  unit: either(
    shape({ action: isUnitAction, name: isText }),
    shape({ action: oneOf('daemon-reload', 'daemon-reexec') }),
  ),
  command: shape({ argv: isTexts, onlyIf: optional(isTexts), assumes }),
  http: shape({ request: isRequest }),
  user: shape({ ...account, join: optional(isTexts), leave: optional(isTexts), assumes }),
  group: shape(account),
  crontab: shape({ user: isText, text: optional(isText) }),
  address: shape({
    action: oneOf('add', 'drop'),
    interface: isText,
    address: isText,
    prefix: isNumber,
    seconds: isNumber,
    forth: isTexts,
    back: isTexts,
    extra: isTexts,
  }),
  'restart-pod': shape({ component: isText }),
  'restart-etcd': shape({ service: isText }),
  'remove-pods': shape({}),
  'restart-sandbox': shape({ id: isText, pod: isText }),
  'try-sandbox': shape({ cgroupParent: isText }),
  'pull-image': shape({ image: isText }),
  'api-patch': shape({ path, edits: listOf(shape({ at: listOf(either(isText, isNumber)) })) }),
  'api-create': shape({ path, object: isDict }),
  'api-delete': shape({ path }),
  'recreate-pod': shape({ namespace: isText, node: isText, labels: dictOf(isText) }),
  evict: shape({ pods: listOf(shape({ namespace: isText, name: isText, uid: isText })), timeout: isNumber }),
  'etcd-copy': shape({ name: isText }),
  'etcd-restore': shape({ path, uid: isNumber, gid: isNumber, cluster: isNewCluster, name: isText }),
  'etcd-commit-log': shape({ path }),
  'etcd-member-update': shape({ id: isText, peerUrls: isTexts }),
  'etcd-member-add': shape({ peerUrls: isTexts, learner: isFlag }),
  'etcd-member-promote': shape({ id: isText, timeout: isNumber }),
  'etcd-member-remove': either(shape({ id: isText }), shape({ peerUrls: isTexts })),
  'etcd-disarm': shape({ id: isText, alarm: isText }),
  'etcd-compact': shape({ revision: isNumber }),
  'etcd-defragment': shape({}),
  'etcd-test-write': shape({}),
  'hold-pod': shape({ component: isText, stopped: isFlag }),
  'swap-lock-file': shape({ path, to: isText }),
}

const isKind = (kind: unknown): kind is Change['kind'] => isText(kind) && Object.hasOwn(CHANGES, kind)
const isChange = (value: unknown): value is Change => isDict(value) && isKind(value.kind) && CHANGES[value.kind](value)
const isFileChange = (value: unknown): boolean =>
  isChange(value) && ['write', 'mkdir', 'attributes', 'link', 'remove'].includes(value.kind)
const isReport = shape({ kind: isKind, summary: isText })
// Any code passes, since the codes of another version may differ.
const isErrorData = shape({ code: (code): code is ErrorCode => isText(code), message: isText })

const isIntent = shape({
  id: isText,
  step: shape({ key: isText, name: isText, order: isNumber, block: isText }),
  user: optional(isText),
  change: isChange,
  digest: isText,
  report: isReport,
  inverse: optional(listOf(isChange)),
  replay: optional(isChange),
  before: optional(isDict),
})

const RECORDS: Guard<JournalRecord>[] = [
  shape({ intent: isIntent }),
  shape({ of: isText, outcome: shape({ error: optional(isErrorData), after: optional(isDict) }) }),
  shape({ of: isText, undone: oneOf(true) }),
  shape({ step: isText, reply: shape({ result: isDict, changes: listOf(isReport), error: optional(isErrorData) }) }),
]

/** Undefined for a damaged record. A kind of change that only a later version knows is an error of its own. */
export function parseRecord(value: Dict, file: string): JournalRecord | undefined {
  for (const isRecord of RECORDS) if (isRecord(value)) return value
  const { change, replay, inverse } = isDict(value.intent) ? value.intent : ({} as Dict)
  const unknown = [change, replay, inverse]
    .flat()
    .filter(shape({ kind: isText }))
    .find(({ kind }) => !isKind(kind))
  if (!unknown) return undefined
  throw new NodemendError('newer-format', `this nodemend does not know changes of the kind \`${unknown.kind}\``, {
    place: { file },
    hint: 'Use the version that made the run, or a later one.',
  })
}
