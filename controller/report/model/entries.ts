// What needs a person, as the terminal and the pages both list it: each cause once, with all the hosts that have it.
import { groupBy, unique } from '#lib/data.ts'
import { listSome } from '#lib/words.ts'
import type { ChangeReport } from '#protocol/change.ts'
import type { Issue, StandingIssue } from '../../model/drift.ts'
import { hostsIn } from '../../model/events.ts'
import { hashOf } from '../changes.ts'
import { passagesOf, type Passage } from './passages.ts'

/** The most urgent comes first. */
export const LEVELS = {
  failed: { mark: '✗', tone: 'red' },
  error: { mark: '✗', tone: 'red' },
  unreachable: { mark: '✗', tone: 'red' },
  drift: { mark: '~', tone: 'yellow' },
  warning: { mark: '!', tone: 'yellow' },
  unknown: { mark: '?', tone: 'magenta' },
  note: { mark: '·', tone: 'cyan' },
} as const

/** Earlier releases stored a finding's command only as a line of its hint. */
const COMMAND = /^nodemend (?:run|exec|abort|resume|rollback) .*/m

export type Level = keyof typeof LEVELS

/** Only a drift check dates its issues. */
export type ListedIssue = Issue & Partial<Pick<StandingIssue, 'since' | 'news' | 'stale'>>

export interface Entry {
  level: Level
  title: string
  /** None if it concerns the whole host. */
  checks: string[]
  hosts: string[]
  evidence: Passage[]
  changes: ChangeReport[]
  /** The findings that follow from it, and its symptoms. */
  explains: string[]
  advice: Passage[]
  fix?: string
  issues: ListedIssue[]
  effects: ListedIssue[]
}

export function entriesOf(issues: ListedIssue[]): Entry[] {
  const keys = new Set(issues.map(({ key }) => key))
  const isEffect = ({ causedBy }: Issue) => causedBy !== undefined && keys.has(causedBy)
  const byCause = groupBy(issues.filter(isEffect), ({ causedBy }) => causedBy!)
  const effects = new Map(byCause.map((same) => [same[0]!.causedBy, same]))
  const roots = withLostHostsOnce(issues.filter((issue) => !isEffect(issue)))
  const rank = ({ level }: Entry) => Object.keys(LEVELS).indexOf(level)
  return groupBy(roots, identityOf)
    .map((same) =>
      entryOf(
        same,
        same.flatMap(({ key }) => effects.get(key) ?? []),
      ),
    )
    .sort((a, b) => rank(a) - rank(b))
}

/** An entry as it holds for each of its hosts alone. */
export function perHost({ issues, effects }: Entry): Entry[] {
  return groupBy(issues, ({ host }) => host).map((own) =>
    entryOf(
      own,
      effects.filter(({ causedBy }) => own.some(({ key }) => key === causedBy)),
    ),
  )
}

/** Since when each host has had it, the longest first. It is new only on a host that had none of it before. */
export function agesOf({ issues }: Entry) {
  const dated = issues.filter(({ since }) => since)
  const ages = groupBy(dated, ({ host }) => host).map((own) => {
    const news = own.every((each) => each.news === 'new') ? 'new' : own.some((each) => each.news) && 'changed'
    const age = { since: own.map(({ since }) => since!).sort()[0]!, news, stale: own.every(({ stale }) => stale) }
    return { host: own[0]!.host, age }
  })
  return groupBy(ages, ({ age }) => JSON.stringify(age))
    .map((same) => ({ ...same[0]!.age, hosts: hostsIn(same) }))
    .sort((a, b) => a.since.localeCompare(b.since))
}

export function levelOf({ kind, severity }: Issue): Level {
  return kind === 'finding' ? ((severity ?? 'warning') as Level) : kind
}

function entryOf(issues: ListedIssue[], effects: ListedIssue[]): Entry {
  const first = issues[0]!
  const [hosts, fix] = [hostsIn(issues), fixOf(first)]
  const explained = groupBy(effects, ({ check, title }) => `${check} ${title}`).map((same) => {
    const where = hostsIn(same)
    const isHere = where.length === hosts.length && where.every((host) => hosts.includes(host))
    return `${same[0]!.title} (${same[0]!.check}${isHere ? '' : `, on ${listSome(where)}`})`
  })
  return {
    level: levelOf(first),
    title: first.title,
    checks: unique(issues.flatMap(({ check }) => check ?? [])),
    hosts,
    evidence: passagesOf(issues.map(({ host, detail }) => ({ host, text: detail }))),
    changes: first.changes ?? [],
    explains: unique([...explained, ...issues.flatMap(({ symptoms = [] }) => symptoms)]),
    advice: passagesOf(issues.map((issue) => ({ host: issue.host, text: adviceOf(issue) }))),
    fix,
    issues,
    effects,
  }
}

/** A fault that several checks have run into is one fault. */
function identityOf(issue: Issue): string {
  const { kind, check, title, changes = [] } = issue
  const edits = changes.map(({ summary, diff }) => [summary, diff && hashOf(diff)])
  const isFault = kind === 'failed' || kind === 'unknown'
  return JSON.stringify([levelOf(issue), isFault || check, title, fixOf(issue), edits])
}

function fixOf({ kind, fix, hint = '' }: Issue): string | undefined {
  return fix ?? (kind === 'finding' ? COMMAND.exec(hint)?.[0] : undefined)
}

function adviceOf(issue: Issue): string {
  return joinLines((issue.hint ?? '').replace(fixOf(issue) ?? '', '').split('\n'))
}

/** What the cluster knows of a host that does not answer takes the place of that silence, which becomes its evidence. */
function withLostHostsOnce(issues: ListedIssue[]): ListedIssue[] {
  const byHost = (some: ListedIssue[]) => new Map(some.map((issue) => [issue.host, issue]))
  const silences = byHost(issues.filter(({ kind }) => kind === 'unreachable'))
  const accounts = byHost(issues.filter(({ ofLostHost, stale }) => ofLostHost && !stale))
  return issues.flatMap((issue) => {
    const [silence, account] = [silences.get(issue.host), accounts.get(issue.host)]
    if (!silence || !account) return issue
    if (issue !== account) return issue === silence ? [] : issue
    const kind = issue.severity === 'error' ? issue.kind : silence.kind
    const words = { detail: joinLines([silence.title, issue.detail]), hint: joinLines([silence.hint, issue.hint]) }
    return { ...issue, ...words, kind, since: silence.since, news: silence.news ?? (issue.news && 'changed') }
  })
}

function joinLines(lines: (string | undefined)[]): string {
  return lines.filter(Boolean).join('\n')
}
