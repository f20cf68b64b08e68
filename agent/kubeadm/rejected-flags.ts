// The flags, feature gates and admission plugins that a component of the control plane has refused to start with.
import { groupBy } from '#lib/data.ts'
import { mistyped } from '#lib/suggest.ts'
import type { Cure } from '#protocol/manifest-cure.ts'
import type { Host } from '../api/host.ts'
import { flagList } from '../formats/flags.ts'
import { GUARDING_FLAG, KNOWN_FLAGS, KNOWN_PLUGINS, RENAMED_FLAGS, RETIRED_FLAGS } from './known-flags.ts'
import { readLastRun } from './last-run.ts'
import { listed } from './local-etcd.ts'
import { commandOf, type StaticPod } from './static-pods.ts'

export interface Rejection {
  kind: 'flag' | 'value' | 'feature gate' | 'admission plugin'
  /** Of a `value`, its flag's. */
  name: string
  /** The log's own words, without the value. */
  said: string
  /** Absent where a person must choose. */
  cure?: Cure
}

const PATTERNS: [Rejection['kind'], RegExp][] = [
  ['flag', /(?:unknown flag: |flag provided but not defined: )--?([\w.-]+)/g],
  ['feature gate', /unrecognized feature gate: (\w+)/g],
  ['feature gate', /cannot set feature gate (\w+) to \w+, feature is locked to \w+/g],
  ['admission plugin', /(?:en|dis)able-admission-plugins plugin "(\w+)" is unknown/g],
  ['value', /invalid (?:argument|value) ".*?" for (?:"(?:-\w, )?--|flag -)([\w-]+)(?!.*feature gate)\b"?/g],
]

/** A component names only the first flag or gate that it rejects, so the next shows once that one is gone. */
export async function findRejections(host: Host, pod: StaticPod): Promise<Rejection[]> {
  // A runtime that is down is a fault of its own.
  const run = host.live ? await readLastRun(host, pod).catch(() => undefined) : undefined
  return rejectionsIn(run?.lines ?? [], pod)
}

/** What the manifest no longer has is over. */
export function rejectionsIn(lines: string[], pod: StaticPod): Rejection[] {
  const log = lines.join('\n').replaceAll('\\"', '"')
  const flags = flagList(commandOf(pod.pod))
  const found = PATTERNS.flatMap(([kind, pattern]) =>
    [...log.matchAll(pattern)].flatMap((match): Rejection | [] => {
      const rejection = { kind, name: match[1]!, said: kind === 'value' ? match[0].replace(/".*?" /, '') : match[0] }
      if (kind === 'flag' || kind === 'value') {
        const value = flags.find(([flag]) => flag === rejection.name)?.[1]
        if (value === undefined) return []
        if (kind === 'value') return flags.some((pair) => match[0].includes(`"${pair[1]}"`)) ? rejection : []
        return { ...rejection, cure: cureOfFlag(pod.name, rejection.name, value, flags) }
      }
      const list = kind === 'feature gate' ? 'feature-gates' : match[0].split(' ')[0]!
      const items = flags.flatMap(([flag, value]) => (flag === list ? listed(value) : []))
      const isLocked = /to (\w+), feature is locked to (\w+)/.exec(match[0])
      const isSet = (item: string) => item.split('=')[0] === rejection.name && !item.endsWith(`=${isLocked?.[2]}`)
      const to = kind === 'admission plugin' ? mistyped(rejection.name, KNOWN_PLUGINS) : undefined
      return items.some(isSet) ? { ...rejection, cure: { kind: 'item', flag: list, item: rejection.name, to } } : []
    }),
  )
  return groupBy(found, ({ said }) => said).map(([first]) => first!)
}

function cureOfFlag(component: string, flag: string, value: string, flags: [string, string][]): Cure | undefined {
  if (RETIRED_FLAGS.includes(flag)) return { kind: 'flag', flag }
  const known = KNOWN_FLAGS[component] ?? []
  const graduated = known.find((name) => flag === `experimental-${name}`)
  const to = RENAMED_FLAGS[flag] ?? graduated ?? mistyped(flag, known, flag.length > 8 ? 2 : 1)
  const meant = flags.find(([name]) => name === to)
  if (to && !meant) return { kind: 'flag', flag, to }
  const isNeeded = meant ? meant[1] !== value : GUARDING_FLAG.test(flag)
  return isNeeded ? undefined : { kind: 'flag', flag }
}
