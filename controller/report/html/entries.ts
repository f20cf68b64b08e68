import { groupBy, unique } from '#lib/data.ts'
import { count, listSome } from '#lib/words.ts'
import { hostsIn } from '../../model/events.ts'
import type { Coverage, HostCoverage } from '../model/coverage.ts'
import { agesOf, levelOf, LEVELS, type Entry } from '../model/entries.ts'
import { diffTone, foldPassages, type Passage } from '../model/passages.ts'
import type { Style } from '../text.ts'
import { changeView, LINE_CLASSES, namesView, timeView } from './parts.ts'

/** The page of a thousand hosts shows the worst. The JSON has all. */
const MOST = { entries: 100, troubled: 4, openLines: 8 }

export interface Badge {
  level: string
  tone: Style
}

/** One thing that a host has, which leads to its entry. */
interface Mark extends Badge {
  check: string
  anchor?: string
}

/** What needs a person, and the hosts that lead to it. `well` is the badge of a host that has no entry. */
export function entriesView(entries: Entry[], { hosts, checked }: Coverage, well: Badge) {
  const shown = entries.slice(0, MOST.entries).map(entryView)
  const marks = marksByHost(entries)
  const troubled = [...marks].map(([host, own]) => ({ host, ...own[0]! })).filter(({ level }) => level !== 'note')
  return {
    troubled: troubled.slice(0, MOST.troubled),
    moreTroubled: Math.max(troubled.length - MOST.troubled, 0),
    urgent: shown.filter(({ level }) => level !== 'note'),
    notes: shown.filter(({ level }) => level === 'note'),
    more: entries.length - shown.length,
    rows: rowsView(hosts, marks, well),
    checked: checksView(checked),
  }
}

export function checksView(checks: string[]) {
  return checks.length > 0 && { amount: count(checks.length, 'check'), names: checks.join(', ') }
}

function entryView(entry: Entry, index: number) {
  const { level, title, checks, hosts, evidence, changes, explains, advice, fix } = entry
  const ages = agesOf(entry).map((age) => ({ ...age, hosts: namesView(age.hosts), since: timeView(age.since) }))
  return {
    anchor: anchorOf(index),
    level,
    tone: LEVELS[level].tone,
    title,
    checks: listSome(checks),
    where: ages.length > 0 ? ages : [{ hosts: namesView(hosts) }],
    evidence: passagesView(evidence, hosts),
    changes: changes.map(changeView),
    explains,
    advice: passagesView(advice, hosts),
    fix,
  }
}

function passagesView(passages: Passage[], all: string[]) {
  const view = ({ hosts, lines }: Passage) => ({
    hosts: hosts.length < all.length && namesView(hosts),
    lines: lines.map((text) => ({ text, kind: LINE_CLASSES[diffTone(text) ?? ''] })),
  })
  const { open, folded, more } = foldPassages(passages, MOST.openLines)
  return passages.length > 0 && { first: open.map(view), rest: folded.map(view), more }
}

function anchorOf(index: number): string | undefined {
  return index < MOST.entries ? `issue-${index}` : undefined
}

/** The worst first. An effect is marked only on a host that does not have its cause. */
function marksByHost(entries: Entry[]): Map<string, Mark[]> {
  const all = entries.flatMap(({ issues, effects }, index) =>
    groupBy([...issues, ...effects], ({ host }) => host).map((own) => {
      const level = levelOf(own[0]!)
      const checks = own[0]!.kind === 'finding' ? [own[0]!.check!] : unique(own.flatMap(({ check }) => check ?? []))
      return {
        host: own[0]!.host,
        mark: { level, tone: LEVELS[level].tone, check: listSome(checks, 2), anchor: anchorOf(index) },
      }
    }),
  )
  return new Map(groupBy(all, ({ host }) => host).map((own) => [own[0]!.host, own.map(({ mark }) => mark)]))
}

/** Hosts of which the same holds share a row, so it grows with the trouble, and not with the hosts or the checks. */
function rowsView(hosts: HostCoverage[], marks: Map<string, Mark[]>, well: Badge) {
  const places = new Map([...marks.keys()].map((host, index) => [host, index]))
  const placeOf = ({ host, isExamined }: HostCoverage) => places.get(host) ?? places.size + Number(isExamined)
  const ordered = hosts.toSorted((a, b) => placeOf(a) - placeOf(b))
  return groupBy(ordered, ({ host, ...state }) => JSON.stringify([state, marks.get(host)])).map((alike) => {
    const { host, role, isExamined, notChecked } = alike[0]!
    const own = marks.get(host) ?? []
    const calm = isExamined ? well : { level: 'not checked', tone: 'dim' }
    const needsNobody = own.every(({ level }) => level === 'note')
    return {
      hosts: namesView(hostsIn(alike)),
      role,
      marks: needsNobody ? [calm, ...own] : own,
      notChecked: isExamined && checksView(notChecked),
    }
  })
}
