import type { Check, Draft, Explanation, NodeFacts } from '#controller/doctor/check.ts'
import { sharedRepairs, type SharedRepair } from '../repairs.ts'

/** A line of a log, and the fault that it tells of. In a list of them, the first that fits counts. */
export interface KnownLine {
  /** As the program writes it. */
  sample: string
  pattern: RegExp
  /** The finding's message. A leading "It" stands for the component's name. */
  cause: string
  repair?: SharedRepair
  advice?: string
  /** It ends nothing by itself, but explains the end that follows it. */
  isWarning?: true
  /** The component only lacks another one. */
  isElsewhere?: true
  /** The parts on the host whose faults bring it about. */
  follows?: string[]
}

export function causeOf({ cause }: KnownLine, component: string): string {
  return cause.replace(/^It\b/, () => component)
}

export function remedyOf({ repair, advice }: KnownLine, { host }: NodeFacts): Pick<Draft, 'repair' | 'advice'> {
  return { repair: repair && { playbook: repair, hosts: [host] }, advice }
}

export function repairsIn(lines: KnownLine[]): Check['repairs'] {
  return sharedRepairs(...lines.flatMap(({ repair }) => repair ?? []))
}

export function explanationsOf(lines: KnownLine[]): Explanation[] {
  return lines.map(({ sample, pattern, cause }) => ({
    sample,
    pattern,
    cause: cause.replace(/^(?:It|An?|The)\b/, (word) => word.toLowerCase()),
  }))
}
