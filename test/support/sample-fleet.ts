// Drift checks of many hosts with long names, stored as real ones are.
import { findingIssue } from '#controller/drift/issues.ts'
import { buildReport } from '#controller/drift/report.ts'
import { readVerdict, storeVerdict } from '#controller/drift/store.ts'
import { OpenRun } from '#controller/store/history.ts'

export const worker = (number: number) => `k8s-prod-worker-${String(number).padStart(3, '0')}`
export const workers = (amount: number) => Array.from({ length: amount }, (_, index) => worker(index + 1))
export const CHECKS = [...Array.from({ length: 65 }, (_, index) => `sample-check-${index}`), 'baseline']

export const QUOTED = [
  `its log ends: ${'E1231 run.go:72] "command failed" err="failed to load kubelet config file" '.repeat(5).trim()}`,
  ...Array.from({ length: 8 }, (_, index) => [`- maxPods: ${index}`, '+ }']).flat(),
  'kubelet last ran at 09:12 UTC',
]

export function edited(host: string) {
  const diff = { label: '/etc/a', before: 'maxPods: 110\n', after: 'maxPods: 250\n' }
  const changes = [{ kind: 'write', summary: 'from the baseline to now', diff }]
  return { key: `edit ${host}`, kind: 'drift', host, check: 'baseline', title: '/etc/a has changed', changes }
}

export function finding(host: string, more = {}) {
  const own = { check: CHECKS[3], severity: 'error', message: 'kubelet keeps crashing', evidence: QUOTED, ...more }
  return { key: `${own.check} ${host} ${own.message}`, host, symptoms: [], ...own }
}

export const found = (host: string, more = {}) => findingIssue(finding(host, more))

/** Stores one check, `hours` ago, after the last of the same watch. */
export function storeCheck({ watch = 'fleet', hosts = workers(3), issues = [], hours = 0, ...more } = {}) {
  const { inventory = '/srv/hosts.ini', title = 'doctor on hosts.ini', certificates = [], checks = CHECKS } = more
  const settings = { inventory: [inventory], extraVars: {}, tags: [], skipTags: [], forks: 1, login: {} }
  const run = OpenRun.create({
    command: 'drift',
    playbook: { name: title, path: '', digest: '' },
    settings: { ...settings, check: true, diff: true },
    hosts,
  })
  const time = new Date(Date.now() - hours * 3_600_000).toISOString()
  const scan = { checks: checks.map((name) => ({ name, hosts })), issues, certificates }
  const header = { watch, title, run: run.record.id, time, milliseconds: 900, hosts }
  const verdict = buildReport(header, [scan], readVerdict(watch))
  storeVerdict(verdict)
  run.log({ type: 'run', run: run.record.id, command: 'drift', playbook: title, check: true, hosts })
  run.log({ type: 'drift', ...verdict })
  run.update({ started: time, ended: time, status: 'ok' })
  run.close()
  return verdict
}
