import { EXIT_STATUS, type Kind, type Verdict } from '../drift/model.ts'
import { groupBy, renderLine } from './text.ts'

type Sample = [labels: Record<string, string>, value: number]

const GAUGES: Record<string, [help: string, samples: (verdict: Verdict) => Sample[]]> = {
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
    ({ issues }) =>
      groupBy(
        issues.filter(({ kind }) => kind === 'drift'),
        ({ host }) => host,
      ).map((group) => [{ host: group[0]!.host }, seconds(group.map(({ since }) => since).sort()[0]!)]),
  ],
  unknowns: ['Tasks and checks whose outcome is not known.', (verdict) => perHost(verdict, 'unknown')],
  failures: ['Tasks and checks that failed.', (verdict) => perHost(verdict, 'failed')],
  uncompared: [
    'What the last check did not compare, as for want of a baseline.',
    ({ uncompared = [] }) =>
      groupBy(
        uncompared.flatMap(({ hosts }) => hosts),
        (host) => host,
      ).map((group) => [{ host: group[0]! }, group.length]),
  ],
  findings: [
    "Findings of doctor's checks.",
    ({ issues }) =>
      groupBy(
        issues.filter(({ kind }) => kind === 'finding'),
        ({ host, check, severity }) => JSON.stringify([host, check, severity]),
      ).map((group) => {
        const { host, check = '', severity = '' } = group[0]!
        return [{ host, check, severity }, group.length]
      }),
  ],
  certificate_expiry_timestamp_seconds: [
    'When the certificate expires.',
    ({ certificates }) =>
      // Of a bundle's certificates, the first to expire speaks for the file.
      groupBy(certificates, ({ host, path }) => JSON.stringify([host, path])).map((group) => {
        const { host, path } = group[0]!
        return [{ host, path }, Math.min(...group.map(({ notAfter }) => seconds(notAfter)))]
      }),
  ],
}

/** The latest verdicts of some watches, in Prometheus's text format. An `unreadable` watch is not in sync. */
export function metricsText(verdicts: Verdict[], unreadable: string[] = []): string {
  const families = Object.entries(GAUGES).map(([suffix, [help, samplesOf]]) => {
    const name = `nodemend_${suffix}`
    const samples = verdicts.flatMap((verdict) =>
      samplesOf(verdict).map(
        ([labels, value]) => `${name}{${labelText({ watch: verdict.watch, ...labels })}} ${value}\n`,
      ),
    )
    if (suffix === 'in_sync') samples.push(...unreadable.map((watch) => `${name}{${labelText({ watch })}} 0\n`))
    return `# HELP ${name} ${help}\n# TYPE ${name} gauge\n${samples.join('')}`
  })
  return families.join('')
}

function perHost({ hosts, issues }: Verdict, kind: Kind): Sample[] {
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
