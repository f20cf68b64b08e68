import { isLostHost, type ErrorData } from '#lib/errors.ts'
import { keyOf, type Issue } from '../model/drift.ts'
import type { Finding } from '../model/finding.ts'

/** A lost host is one issue, whichever check met it and however it was lost. */
export function faultIssue(host: string, error: ErrorData, check?: string, task?: string): Issue {
  const { message, hint } = error
  if (isLostHost(error))
    return { key: keyOf(host, 'unreachable'), kind: 'unreachable', host, title: message, hint, blinding: true }
  // What keeps the agent from starting is no fault of the task that came first.
  const words =
    task === undefined || error.code === 'agent-start' ? { title: message } : { title: task, detail: message }
  return { key: keyOf(host, check, task, 'failed'), kind: 'failed', host, check, ...words, hint, blinding: true }
}

export function unfinishedIssue(host: string, check: string | undefined, detail: string): Issue {
  const title = 'not checked to the end'
  return { key: keyOf(host, check, title), kind: 'unknown', host, check, title, detail, blinding: true }
}

/** A warning that turns into an error is announced again; a count of days that goes down is not. */
export function findingIssue(finding: Finding): Issue {
  const { key, host, check, severity, message, evidence, fix, advice, symptoms, causedBy } = finding
  const words = { title: message, detail: evidence.join('\n'), hint: [fix, advice].filter(Boolean).join('\n') }
  const links = { fix, symptoms, causedBy: causedBy && keyOf(causedBy) }
  return { key: keyOf(key), kind: 'finding', host, check, severity, ...words, ...links, digest: severity, finding }
}

/** doctor's findings, and why it could not examine some hosts. */
export function healthIssues(findings: Finding[], errors: { host: string; error: ErrorData }[]): Issue[] {
  const lost = new Set(errors.map(({ host }) => host))
  return [
    ...errors.map(({ host, error }) => faultIssue(host, error)),
    ...findings.map((finding) => ({ ...findingIssue(finding), ofLostHost: lost.has(finding.host) || undefined })),
  ]
}
