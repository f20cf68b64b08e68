// What kubelet's journal says of the pods that it cannot start.
import { shortened } from '#agent/formats/log-lines.ts'
import type { JournalEntry } from '#agent/os/journal.ts'
import { groupBy } from '#lib/data.ts'

export interface FailingPod {
  namespace: string
  name: string
  uid: string
  /** Absent where the pod's sandbox fails. */
  container?: string
  error: string
  first: number
  last: number
}

/** kubelet tries again every 10 to 15 s, and one or two failures are usual while a node boots. */
const LASTS_MS = 20_000
const SYNC_ERROR =
  /"Error syncing pod, skipping" err="(?<error>.*)" pod="(?<namespace>.+?)\/(?<name>.+?)" podUID="?(?<uid>[\w-]+)/
const FAILED_TO_START = /failed to "(?:CreatePodSandbox|StartContainer" for "(?<container>[^"]+))"/

/** A container that starts and then crashes has a log of its own. */
export function failingPodsIn(entries: JournalEntry[]): FailingPod[] {
  const failures = entries.flatMap(({ time, text }) => {
    const {
      error = '',
      namespace = '',
      name = '',
      uid = '',
    } = SYNC_ERROR.exec(text.replace(/\\+"/g, '"'))?.groups ?? {}
    const step = /CrashLoopBackOff|RunContainerError/.test(error) ? null : FAILED_TO_START.exec(error)
    return step ? { time, error, namespace, name, uid, container: step.groups?.container } : []
  })
  return groupBy(failures, ({ uid }) => uid).flatMap((same) => {
    const { time: last, error, ...pod } = same.at(-1)!
    const first = same[0]!.time
    return last - first >= LASTS_MS ? { ...pod, error: shortened(withoutWrapping(error)), first, last } : []
  })
}

/** Of the pod's names and ids, which come four times. */
function withoutWrapping(error: string): string {
  return error.replace(/^.*?rpc error: code = \w+ desc = (.*?)"?$/, '$1').replace(/ "[\da-f]{64}"/, '')
}
