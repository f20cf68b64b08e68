import { groupBy } from '#lib/data.ts'
import type { ListedBackup } from '../backups/list.ts'
import { EXIT_STATUS, type DriftReport, type Kind } from '../model/drift.ts'
import { renderLine } from './text.ts'

type Sample = [labels: Record<string, string>, value: number]

const GAUGES: Record<string, [help: string, samples: (verdict: DriftReport) => Sample[]]> = {
  last_check_timestamp_seconds: ['When the last check began.', ({ time }) => [[{}, seconds(time)]]],
  check_duration_seconds: ['How long the last check took.', ({ milliseconds }) => [[{}, milliseconds / 1000]]],
  in_sync: ['1 if the last check found nothing amiss.', ({ status }) => [[{}, Number(EXIT_STATUS[status] === 0)]]],
  host_reachable: [
    '0 if the last check could not reach the host.',
    (verdict) => perHost(verdict, 'unreachable').map(([labels, amount]) => [labels, Number(amount === 0)]),
  ],
  drifts: ['Tasks and baseline files that have drifted.', (verdict) => perHost(verdict, 'drift')],
  drift_since_timestamp_seconds: [
    "When the host's oldest standing drift was first seen.",
    (verdict) => least(ofKind(verdict, 'drift').map(({ host, since }) => [{ host }, seconds(since)])),
  ],
  unknowns: ['Tasks and checks whose outcome is not known.', (verdict) => perHost(verdict, 'unknown')],
  failures: ['Tasks and checks that failed.', (verdict) => perHost(verdict, 'failed')],
  uncompared: [
    'What the last check did not compare, as for want of a baseline.',
    ({ uncompared = [] }) => tally(uncompared.flatMap(({ hosts }) => hosts.map((host) => ({ host })))),
  ],
  findings: [
    "Findings of doctor's checks.",
    (verdict) =>
      tally(ofKind(verdict, 'finding').map(({ host, check = '', severity = '' }) => ({ host, check, severity }))),
  ],
  certificate_expiry_timestamp_seconds: [
    'When the certificate expires.',
    // Of a bundle's certificates, the first to expire speaks for the file.
    ({ certificates }) => least(certificates.map(({ host, path, notAfter }) => [{ host, path }, seconds(notAfter)])),
  ],
}

/** The latest verdicts of some watches, in Prometheus's text format. An `unreadable` watch is not in sync. */
export function metricsText(verdicts: DriftReport[], unreadable: string[] = []): string {
  const families = Object.entries(GAUGES).map(([suffix, [help, samplesOf]]) => {
    const name = `nodemend_${suffix}`
    const samples = verdicts.flatMap((verdict) =>
      samplesOf(verdict).map(
        ([labels, value]) => `${name}{${labelText({ watch: verdict.watch, ...labels })}} ${value}\n`,
      ),
    )
    if (suffix === 'in_sync') samples.push(...unreadable.map((watch) => `${name}{${labelText({ watch })}} 0\n`))
    return gaugeText(name, help, samples)
  })
  return families.join('')
}

/** `backups` come newest first. node_exporter refuses a series that two files have, so each check's file adds its `watch`. */
export function backupMetricsText(backups: ListedBackup[], labels: { watch?: string } = {}): string {
  const name = 'nodemend_last_backup_timestamp_seconds'
  const samples = groupBy(backups, ({ cluster }) => cluster)
    .map((same) => same[0]!)
    .map(({ cluster, created }) => `${name}{${labelText({ ...labels, cluster })}} ${created / 1000}\n`)
  return gaugeText(name, "When the cluster's newest backup was made.", samples)
}

function gaugeText(name: string, help: string, samples: string[]): string {
  return `# HELP ${name} ${help}\n# TYPE ${name} gauge\n${samples.join('')}`
}

function ofKind({ issues }: DriftReport, kind: Kind) {
  return issues.filter((issue) => issue.kind === kind)
}

/** How often each set of labels occurs. */
function tally(labels: Sample[0][]): Sample[] {
  return groupBy(labels, (each) => JSON.stringify(each)).map((same) => [same[0]!, same.length])
}

/** The lowest sample for each set of labels. */
function least(samples: Sample[]): Sample[] {
  return groupBy(samples, ([labels]) => JSON.stringify(labels)).map((same) => same.sort((a, b) => a[1] - b[1])[0]!)
}

function perHost({ hosts, issues }: DriftReport, kind: Kind): Sample[] {
  const amounts = new Map(hosts.map((host) => [host, 0]))
  for (const issue of issues) if (issue.kind === kind) amounts.set(issue.host, (amounts.get(issue.host) ?? 0) + 1)
  return [...amounts].map(([host, amount]) => [{ host }, amount])
}

/** Control characters are spelled out first, so that no reader of the file has to guard against them. */
function labelText(labels: Record<string, string>): string {
  return Object.entries(labels)
    .map(([name, value]) => `${name}="${renderLine([value], false).replace(/[\\"]/g, '\\$&')}"`)
    .join(',')
}

function seconds(time: string): number {
  return Math.floor(Date.parse(time) / 1000)
}
