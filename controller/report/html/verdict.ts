import { groupBy } from '#lib/data.ts'
import { duration, listSome, span } from '#lib/words.ts'
import { countsOf, describeCounts, describeHosts, worstFirst } from '../../drift/report.ts'
import { STATUS_WORDS, type Certificate, type DriftReport, type Issue, type StandingIssue } from '../../model/drift.ts'
import { changeView, percent, timeView } from './parts.ts'

/** A page of a thousand hosts shows the worst of them. The API has all. */
const MOST = { onPhone: 12, hosts: 60, issues: 100, certificates: 60, openCertificates: 6 }
const DAY = 86_400_000
const MARKS = { failed: '✕', unreachable: '✕', drift: '~', finding: '!', unknown: '?' }

export function verdictView(verdict: DriftReport) {
  const { status, issues, resolved, uncompared = [], time, milliseconds } = verdict
  return {
    ...issuesView(verdict),
    headline: {
      status,
      words: STATUS_WORDS[status],
      facts: describeCounts(countsOf(issues)),
      title: verdict.title,
      hosts: describeHosts(verdict),
      time: timeView(time),
      took: duration(milliseconds),
      run: verdict.run,
      uncompared: uncompared.map((gap) => ({ ...gap, hosts: listSome(gap.hosts) })),
    },
    resolved: resolved.slice(0, MOST.issues).map(({ host, kind, title }) => ({
      host,
      title: kind === 'unreachable' ? 'reachable again' : title,
    })),
    certificates: certificatesView(verdict.certificates),
  }
}

/** The grid and the list that its cells lead to. Hosts with the same issue share an entry. */
export function issuesView(scan: Pick<DriftReport, 'hosts' | 'checks'> & { issues: Issue[] }) {
  const issues = scan.issues.toSorted(worstFirst)
  const groups = groupBy(issues, ({ kind, check, title, detail, hint, changes }) =>
    JSON.stringify([kind, check, title, detail, hint, changes]),
  )
  const shown = groups.slice(0, MOST.issues)
  const anchors = new Map(shown.flatMap((group, index) => group.map((issue) => [issue, `issue-${index}`])))
  return {
    grid: gridView({ ...scan, issues }, anchors),
    issues: shown.map((group) => issueView(group, anchors.get(group[0]!)!)),
    moreIssues: groups.length - shown.length,
  }
}

function gridView({ hosts, checks, issues }: Parameters<typeof issuesView>[0], anchors: Map<Issue, string>) {
  const byHost = new Map(groupBy(issues, ({ host }) => host).map((group) => [group[0]!.host, group]))
  const ordered = hosts.length > MOST.hosts ? [...new Set([...byHost.keys(), ...hosts])] : hosts
  const withIssue = new Set(issues.map(({ check }) => check))
  // A phone has no room for a column for every check. The first one stays, for what is wrong with a whole host.
  const columns = checks.map(({ name, hosts: covered }, at) => {
    return { name, covered: new Set(covered), wideOnly: checks.length > MOST.onPhone && at > 0 && !withIssue.has(name) }
  })
  const rows = ordered.slice(0, MOST.hosts).map((host) => {
    const own = byHost.get(host) ?? []
    const cells = columns.map(({ name, covered, wideOnly }) => {
      const issue = own.find(({ check = name }) => check === name)
      if (!issue && !covered.has(host))
        return { wideOnly, tone: 'none', mark: '', label: `${host}, ${name}: not checked` }
      if (!issue) return { wideOnly, tone: 'in-sync', mark: '✓', label: `${host}, ${name}: in sync` }
      const label = `${host}, ${name}: ${issue.title}`
      return { wideOnly, tone: toneOf(issue), mark: MARKS[issue.kind], label, anchor: anchors.get(issue) }
    })
    return { host, tone: own[0] ? toneOf(own[0]) : 'in-sync', cells }
  })
  return {
    columns,
    hidesSome: columns.some(({ wideOnly }) => wideOnly),
    narrow: columns.length > 3,
    rows,
    more: ordered.length - rows.length,
  }
}

function issueView(group: (Issue & Partial<StandingIssue>)[], anchor: string) {
  const issue = group[0]!
  const since = group.flatMap((each) => each.since ?? []).sort()[0]
  return {
    ...issue,
    anchor,
    tone: toneOf(issue),
    label: issue.severity ?? issue.kind,
    hosts: listSome([...new Set(group.map(({ host }) => host))], 12),
    since: since && timeView(since),
    news: group.find(({ news }) => news)?.news,
    changes: issue.changes?.map(changeView),
  }
}

function toneOf({ kind, severity }: Issue): string {
  return { error: 'failed', note: 'note' }[severity ?? ''] ?? kind
}

/** The first to expire come first. A bar is the part of its life that a certificate has left. */
function certificatesView(certificates: Certificate[]) {
  const sorted = certificates.toSorted((a, b) => Date.parse(a.notAfter) - Date.parse(b.notAfter))
  const bars = sorted.slice(0, MOST.certificates).map(({ host, path, notBefore, notAfter }) => {
    const left = Date.parse(notAfter) - Date.now()
    return {
      host,
      path,
      name: path.replace(/^\/etc\/kubernetes\/(?:pki\/)?|^\/var\/lib\/kubelet\/pki\//, ''),
      until: notAfter.slice(0, 10),
      left: left > 0 ? span(left) : 'expired',
      width: percent(left, Date.parse(notAfter) - Date.parse(notBefore)),
      tone: left < 7 * DAY ? 'failed' : left < 30 * DAY ? 'drift' : 'in-sync',
    }
  })
  const [first, rest] = [bars.slice(0, MOST.openCertificates), bars.slice(MOST.openCertificates)]
  return bars.length > 0 && { first, rest, total: sorted.length }
}
