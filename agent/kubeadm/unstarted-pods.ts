// Why kubelet makes no container for a static pod. Only its journal tells.
import type { Host } from '../api/host.ts'
import { readJournal, type JournalEntry } from '../os/journal.ts'
import { listContainers } from './running-pods.ts'
import type { StaticPod } from './static-pods.ts'

/** Each in kubelet's words. */
export interface Holdup {
  /** It cannot get the image. */
  image?: string
  /** It does not accept the manifest. */
  refusal?: string
}

const LOG_LINES = 3000
const LONGEST_QUOTE = 400
const IMAGE_FAULT = /with (ErrImagePull|ErrImageNeverPull|ImagePullBackOff|InvalidImageName): "(.*?)"+ pod=/

/** `journal` lets several pods share one reading. */
export async function findHoldup(host: Host, pod: StaticPod, journal: () => Promise<JournalEntry[]>): Promise<Holdup> {
  // A runtime that is down is a fault of its own.
  const containers = await listContainers(host, pod).catch(() => undefined)
  if (!containers || containers.some(({ state }) => state === 'running')) return {}
  const since = Math.max(host.files.stat(pod.path)!.modified, ...containers.map(({ created }) => created))
  return holdupIn(
    (await journal().catch(() => [])).flatMap(({ time, text }) => (time >= since ? text : [])),
    pod,
  )
}

export function kubeletsJournal(host: Host): Promise<JournalEntry[]> {
  return readJournal(host, LOG_LINES, '--unit', 'kubelet.service')
}

export function holdupIn(log: string[], { name, path, pod }: StaticPod): Holdup {
  const lines = log.map((line) => line.replace(/\\+"/g, '"'))
  const own = lines.filter((line) => line.includes(`/${name}-`) && line.includes(`"${pod.spec.containers[0]!.image}"`))
  const faults = own.flatMap((line) => IMAGE_FAULT.exec(line)?.slice(1).join(': ') ?? [])
  // Until 1.32, the line that says to wait does not say why.
  const image = faults.findLast((fault) => !fault.startsWith('ImagePullBackOff')) ?? faults.at(-1)
  const refused = lines.findLast((line) => line.includes('Could not process manifest') && line.includes(`"${path}"`))
  const refusal = /err="(.*?)"(?: path=|$)/.exec(refused ?? '')?.[1]
  return { image: image?.slice(0, LONGEST_QUOTE), refusal: refusal?.slice(0, LONGEST_QUOTE) }
}
