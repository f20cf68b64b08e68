import { groupBy, shellQuote } from '#lib/data.ts'
import { listSome } from '#lib/words.ts'
import type { DriftScan, Issue } from '../model/drift.ts'
import type { Finding } from '../model/finding.ts'

// Several scans may each see one edited file. It is one drift, and no advice may put it in force.

const READ_AT_START = /kube|container|crio|docker|sysctl|modules/
const SETTLE = 'If the edit is not wanted, put the file back before anything is restarted.'
const ACCEPT = 'If it is wanted, accept it with --record, or in the playbook.'
const UNSEEN =
  'No baseline shows what was edited, and a restart would put it in force. Look at the files first; `nodemend doctor` then says how to restart.'

/** The scans, each without the issues that another's drift accounts for. */
export function withEditsOnce(scans: DriftScan[]): DriftScan[] {
  const issues = scans.flatMap((scan) => scan.issues)
  const recorded = new Set(scans.flatMap(({ checks }) => checks).flatMap(hostsWithBaseline))
  const revised = new Map<Issue, Issue | undefined>()
  for (const own of groupBy(issues, ({ host }) => host)) {
    const hasBaseline =
      recorded.has(own[0]!.host) && own.every(({ check, kind }) => check !== 'baseline' || kind === 'drift')
    for (const [issue, revision] of reviseHost(own, hasBaseline)) revised.set(issue, revision)
  }
  for (const [issue, revision] of narrowCommands(issues, revised)) revised.set(issue, revision)
  return scans.map((scan) => ({
    ...scan,
    issues: scan.issues.flatMap((issue) => (revised.has(issue) ? (revised.get(issue) ?? []) : issue)),
  }))
}

function hostsWithBaseline({ name, hosts }: DriftScan['checks'][number]): string[] {
  return name === 'baseline' ? hosts : []
}

/** What to say in place of some of a host's issues; undefined for nothing. */
function reviseHost(issues: Issue[], hasBaseline: boolean): Map<Issue, Issue | undefined> {
  const revised = new Map<Issue, Issue | undefined>()
  const all = issues.filter(({ paths }) => paths?.length)
  const edits = all.filter((edit) => edit.check !== 'baseline' || !isPlannedBack(edit, all))
  for (const edit of all) if (!edits.includes(edit)) revised.set(edit, undefined)
  for (const issue of issues) {
    const { finding } = issue
    if (!finding?.fix) continue
    const causes = finding.pendingRestart ? edits.filter((edit) => waitsFor(finding, edit)) : []
    if (causes.length > 0 && finding.severity === 'warning') {
      revised.set(issue, undefined)
      for (const edit of causes) {
        const detail = [(revised.get(edit) ?? edit).detail, `It is not in force yet: ${issue.title}.`]
        revised.set(edit, { ...edit, detail: detail.filter(Boolean).join('\n'), hint: `${SETTLE}\n${ACCEPT}` })
      }
    } else {
      const hint = saferHint(finding, edits, hasBaseline)
      if (hint) revised.set(issue, { ...issue, hint, fix: hint.includes(finding.fix) ? finding.fix : undefined })
    }
  }
  return revised
}

/** Undefined if the finding's own advice is safe. Any repair may restart something. */
function saferHint(finding: Finding, edits: Issue[], hasBaseline: boolean): string | undefined {
  const onlyRestarts = Boolean(finding.pendingRestart ?? finding.onlyRestarts)
  // A repair of the edited file itself takes the edit away.
  const isAtRisk = (path: string) => (concerns(finding, path) ? onlyRestarts : READ_AT_START.test(path))
  const files = [...new Set(edits.flatMap(({ paths = [] }) => paths))].filter(isAtRisk)
  if (files.length === 0) return finding.pendingRestart && !hasBaseline ? UNSEEN : undefined
  const first = `First put back or accept ${listSome(files)}: a restart would put the edit in force.`
  return [first, !onlyRestarts && finding.fix, finding.advice].filter(Boolean).join('\n')
}

/** Whether the process that has not been restarted is one that reads the file. */
function waitsFor(finding: Finding, { paths = [] }: Issue): boolean {
  const reads =
    finding.pendingRestart === 'kubelet'
      ? (path: string) => path.includes('/kubelet') && !path.includes('/manifests/')
      : (path: string) => path.startsWith('/etc/kubernetes/') && !path.includes('/kubelet')
  return paths.some((path) => concerns(finding, path) || reads(path))
}

function concerns({ evidence }: Finding, path: string): boolean {
  return evidence.some((line) => line.includes(path))
}

/** Whether a playbook's drifts would undo every line in which the file differs from its baseline. */
function isPlannedBack({ changes, detail }: Issue, edits: Issue[]): boolean {
  const diff = changes?.[0]?.diff
  if (!diff || detail) return false
  const planned = edits
    .filter(({ check }) => check !== 'baseline')
    .flatMap((edit) => edit.changes ?? [])
    .flatMap((change) => (change.diff?.label === diff.label ? change.diff : []))
  const [first, last] = [planned[0], planned.at(-1)]
  if (!first || !last) return false
  const [gone, added] = [onlyIn(diff.before, diff.after), onlyIn(diff.after, diff.before)]
  const [restored, removed] = [onlyIn(last.after, first.before), onlyIn(first.before, last.after)]
  const isUndone = gone.every((line) => restored.includes(line)) && added.every((line) => removed.includes(line))
  return gone.length + added.length > 0 && isUndone
}

function onlyIn(text: string, other: string): string[] {
  const lines = new Set(other.split('\n'))
  return text.split('\n').filter((line) => !lines.has(line))
}

/** doctor gives hosts with the same fault one command, which must not reach those with an edit. */
function narrowCommands(issues: Issue[], revised: Map<Issue, Issue | undefined>): [Issue, Issue][] {
  const findings = issues.filter(({ finding }) => finding?.fix)
  const listOf = (some: Issue[]) => ` ${shellQuote([...new Set(some.map(({ host }) => host))].join(','))}`
  return groupBy(findings, ({ finding }) => finding!.fix!).flatMap((group) => {
    const free = group.filter((finding) => !revised.has(finding))
    const narrowed = (hint: string) => hint.replace(listOf(group), () => listOf(free))
    return free.map((finding): [Issue, Issue] => [
      finding,
      { ...finding, hint: narrowed(finding.hint!), fix: narrowed(finding.fix!) },
    ])
  })
}
