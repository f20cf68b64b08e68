// What fills etcd. Every key is counted, but only a sample of the values is read, since they may add up to gigabytes.
import type { Host } from '#agent/api/plan.ts'
import { liveKeys } from '#agent/kubeadm/etcd-keys.ts'
import { kindOfKey } from '#lib/etcd/kinds.ts'
import { byteSize } from '#lib/words.ts'
import type { KindOfObject } from './spec.ts'

interface Tally {
  count: number
  last: string
  /** Every `stride`th key. */
  marks: string[]
  stride: number
}

/** From each mark this many values are read, so a kind with up to RUN × MOST_MARKS objects is measured exactly. */
const [RUN, MOST_MARKS] = [8, 32]
const MOST_NAMED = 5

const kindOf = (key: string) => kindOfKey(key) ?? 'other keys'

/** The largest first. */
export async function measureKinds(host: Host): Promise<KindOfObject[]> {
  const tallies = new Map<string, Tally>()
  for await (const { key } of liveKeys(host)) {
    const kind = kindOf(key)
    if (!tallies.has(kind)) tallies.set(kind, { count: 0, last: key, marks: [], stride: RUN })
    add(tallies.get(kind)!, key)
  }
  const kinds: KindOfObject[] = []
  for (const [kind, tally] of tallies)
    kinds.push({ kind, count: tally.count, bytes: Math.round(tally.count * (await meanSize(host, kind, tally))) })
  return kinds.sort((a, b) => b.bytes - a.bytes)
}

export function describeKinds(kinds: KindOfObject[]): string {
  const describe = ({ kind, count, bytes }: KindOfObject) => `${count} ${kind} (about ${byteSize(bytes)})`
  return kinds.slice(0, MOST_NAMED).map(describe).join(', ') || 'nothing'
}

function add(tally: Tally, key: string): void {
  if (tally.count++ % tally.stride === 0) tally.marks.push(key)
  tally.last = key
  if (tally.marks.length <= MOST_MARKS) return
  tally.marks = tally.marks.filter((_, index) => index % 2 === 0)
  tally.stride *= 2
}

async function meanSize(host: Host, kind: string, { marks, last }: Tally): Promise<number> {
  const sizes: number[] = []
  for (const from of marks) {
    const { entries } = await host.etcd().range({ from, to: `${last}\0`, limit: RUN })
    sizes.push(...entries.flatMap(({ key, value }) => (kindOf(key) === kind ? key.length + value.length : [])))
  }
  // They may all have been deleted since they were counted.
  return sizes.reduce((sum, size) => sum + size, 0) / (sizes.length || 1)
}
