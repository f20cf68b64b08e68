// The findings of the checks of limits.
import type { Draft, NodeFacts } from '#controller/doctor/check.ts'
import { nearnessOf, type Limit } from '#protocol/shortage.ts'
import { partsOf } from '../parts.ts'
import { prepareNode } from './parts.ts'

interface Kind extends Pick<Draft, 'symptoms' | 'advice'> {
  /** "inotify watches" */
  noun: string
  /** What stops once it is reached. A unit's limit stops that unit. */
  breaks?: string[]
  /** Whether prepare-node leaves this one to a person. */
  isManual?: (limit: Limit) => boolean
}

/** `kinds` has the settings to look at. */
export function nearLimits({ host, limits = [] }: NodeFacts, kinds: Record<string, Kind>): Draft[] {
  return limits.flatMap((limit): Draft | [] => {
    const [kind, nearness] = [kinds[limit.setting], nearnessOf(limit)]
    if (!kind || !nearness) return []
    const { setting, unit, used, max, threshold, refusal, users = [] } = limit
    const isReached = nearness === 'reached'
    return {
      subject: `${unit ?? 'host'} ${setting}`,
      severity: isReached ? 'error' : 'warning',
      message: `${unit ?? 'The host'} ${isReached ? 'has run' : 'is running'} out of ${kind.noun}`,
      evidence: [
        `${setting} is ${max}${unit && refusal ? '' : `, and ${used} are in use`}`,
        ...(threshold ? [`kubelet evicts with fewer than ${threshold.amount} left (${threshold.setting})`] : []),
        ...(users.length > 0
          ? [`most are held by ${users.map(({ name, amount }) => `${name} (${amount})`).join(', ')}`]
          : []),
        ...(refusal ? [refusal] : []),
      ],
      symptoms: kind.symptoms,
      advice: kind.advice,
      repair: kind.isManual?.(limit) ? undefined : prepareNode(host),
      breaks: !isReached ? [] : unit ? partsOf(unit) : kind.breaks,
    }
  })
}
