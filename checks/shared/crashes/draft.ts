// The finding about a component that has crashed, whether or not its log has a known line.
import type { ClusterFacts, Draft, NodeFacts } from '#controller/doctor/check.ts'
import { count } from '#lib/words.ts'
import type { Facts } from '#protocol/health.ts'
import { ageText } from '../age.ts'
import { causeOf, remedyOf, type KnownLine } from '../known-lines/known-line.ts'
import { lastEdit } from './earlier-text.ts'

export type Crash = Facts['unitCrashes' | 'podCrashes'][number]

export interface Component extends Pick<Draft, 'breaks' | 'follows'> {
  lines: KnownLine[]
  /** For a crash that no line explains. */
  advice?: string
  /** What else it fails without, unless its log names a fault of its own. */
  needs?: Pick<Draft, 'follows' | 'followsAnywhere'>
}

const STOPPED = 'It did not end by itself. kubelet ends a container whose probe fails, and systemd a unit that hangs.'
/** How far a file's time may be from the first failure, for the one to have caused the other. */
const SLACK_MS = 2000

export function crashDrafts(crash: Crash, node: NodeFacts, facts: ClusterFacts, component: Component): Draft[] {
  const { name, decisive, errors, runsAgain, wasStopped, log } = crash
  const { lines, needs, breaks, follows = [], advice = 'If a file was changed, put it back.' } = component
  const findIn = ({ pattern, isWarning }: KnownLine) =>
    (isWarning ? [...decisive, ...errors] : decisive).find((line) => pattern.test(line))
  const known = lines.find(findIn)
  // What it lacked may well be back.
  if (runsAgain && known?.isElsewhere) return []
  const dependencies = !known || known.isElsewhere ? needs : undefined
  const quotes = known && !decisive.includes(findIn(known)!) ? [findIn(known)!, ...decisive] : decisive
  return [
    {
      subject: name,
      severity: 'error',
      message: known
        ? causeOf(known, name)
        : `${name} ${runsAgain ? 'keeps restarting' : wasStopped ? 'has been killed' : 'has crashed'}`,
      evidence: [
        howItEnded(crash, node.now),
        ...(quotes.length > 0 ? quotes.map((line) => `it logged: ${line}`) : ['it logged nothing']),
        ...lastChange(crash, node, facts),
      ],
      ...(known
        ? remedyOf(known, node)
        : { advice: `${wasStopped ? STOPPED : advice} The whole log is in \`${log}\`.` }),
      breaks,
      follows: [...follows, ...(known?.follows ?? []), ...(dependencies?.follows ?? [])],
      followsAnywhere: dependencies?.followsAnywhere,
    },
  ]
}

function howItEnded({ end, ended, since, restarts }: Crash, now: number): string {
  const again = restarts > 0 ? `, after ${count(restarts, 'restart')}` : ''
  return `it ${end} ${ageText(now - ended)} ago${again}, and has been failing since ${timeText(since)}`
}

function lastChange({ changed, since, ended }: Crash, node: NodeFacts, facts: ClusterFacts): string[] {
  if (!changed) return []
  const { path, at } = changed
  const when =
    at > ended
      ? 'after that run had ended'
      : at > since + SLACK_MS
        ? 'after the first failure'
        : `${ageText(since - at)} before the first failure`
  return [`of its files, ${path} changed last, ${when}`, ...lastEdit(node, changed, facts)]
}

export function timeText(time: number): string {
  return `${new Date(time).toISOString().slice(0, 19).replace('T', ' ')} UTC`
}
