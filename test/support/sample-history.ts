// A made-up week of an imaginary cluster, stored as real checks and runs are. For the pages' tests and their screenshot.
import { CHECKS as DOCTOR_CHECKS } from '#bin/generated/checks.ts'
import { sortChecks } from '#controller/doctor/registry.ts'
import { faultIssue, findingIssue } from '#controller/drift/issues.ts'
import { buildReport } from '#controller/drift/report.ts'
import { storeVerdict } from '#controller/drift/store.ts'
import { emptyRecap } from '#controller/run/executor/state.ts'
import { OpenRun } from '#controller/store/history.ts'
import { scratch } from './tree.ts'

const HOUR = 3_600_000
const HOSTS = ['cp1', 'cp2', 'cp3', 'worker1', 'worker2']
const CHECKS = [...sortChecks(DOCTOR_CHECKS).map(({ id }) => id), 'baseline'].map((name) => ({ name, hosts: HOSTS }))
const SETTINGS = {
  inventory: ['sample.ini'],
  extraVars: {},
  tags: [],
  skipTags: [],
  diff: false,
  forks: 1,
  login: { user: 'sample-login' },
  check: true,
}

const hoursAgo = (hours: number) => new Date(Date.now() - hours * HOUR).toISOString()
const edit = (label: string, before: string, after: string) => ({ label, before, after })

/** From here on, this process keeps its state in a folder that goes when the test ends. */
export function useScratchState(t): string {
  return (process.env.XDG_STATE_HOME = scratch(t))
}

/** Stores `checks` checks, the last of them now, and one repair. `words` stand where a host's own text would. */
export function storeSampleHistory({ checks = 56, words = 'maxPods: 250' } = {}) {
  const repair = storeRepair(words)
  let verdict
  for (let age = checks - 1; age >= 0; age--) {
    const time = hoursAgo(age * 3 + 0.07)
    const run = open('drift', 'doctor on sample-data.ini')
    const occasion = { watch: 'sample', title: run.record.playbook.name, run: run.record.id, time, hosts: HOSTS }
    const survey = { checks: CHECKS, issues: issuesAt(age, words), certificates: certificates() }
    verdict = buildReport({ ...occasion, milliseconds: 1900 }, [survey], verdict)
    storeVerdict(verdict)
    close(run, time, [{ type: 'drift', ...verdict }])
  }
  return { repair, verdict }
}

function issuesAt(age: number, words: string) {
  const path = '/var/lib/kubelet/config.yaml'
  const config = (line: string) => `kind: KubeletConfiguration\n${line}\nrotateCertificates: true\n`
  const diff = edit(path, config('maxPods: 110'), config(words))
  const edited = { key: path, kind: 'drift', host: 'worker2', check: 'baseline', title: `${path} has changed` }
  const finding = (host: string, check: string, severity: string, message: string, repair: string) => {
    const fix = `nodemend run ${repair} -i /srv/sample-data.ini`
    return findingIssue({ key: host + check, host, check, severity, message, evidence: [], fix })
  }
  const proxied = (host: string) => finding(host, 'proxy-env', 'error', 'kube-apiserver has a proxy', 'purge-proxy-env')
  return [
    ...(age < 5 ? [{ ...edited, changes: [{ kind: 'write', summary: 'from the baseline to now', diff }] }] : []),
    ...(age < 12 ? [finding('cp3', 'cert-expiry', 'warning', 'apiserver.crt expires in 28 days', 'renew-certs')] : []),
    ...(age === 22 || age === 23 ? [faultIssue('worker1', { code: 'unreachable', message: 'no route to host' })] : []),
    ...(age > 35 && age < 42 ? HOSTS.slice(0, 3).map(proxied) : []),
  ]
}

function certificates() {
  const daysLeft = { 'cp3 apiserver.crt': 28, 'cp3 etcd/server.crt': 96, 'cp2 apiserver.crt': 204 }
  return ['apiserver.crt', 'etcd/server.crt', 'etcd/peer.crt'].flatMap((name) =>
    HOSTS.slice(0, 3).map((host) => {
      const days = (daysLeft[`${host} ${name}`] ?? 311) + 0.5
      const path = `/etc/kubernetes/pki/${name}`
      return { host, path, notBefore: hoursAgo((365 - days) * 24), notAfter: hoursAgo(-days * 24) }
    }),
  )
}

function storeRepair(words: string): string {
  const path = '/etc/kubernetes/manifests/kube-apiserver.yaml'
  const rest = '    image: registry.k8s.io/kube-apiserver:v1.34.3\n'
  const diff = edit(path, `    env:\n    - name: https_proxy\n      value: http://proxy.example:3128\n${rest}`, rest)
  const task = (name: string, milliseconds: number, outcome = {}) => [
    { type: 'task', name, hosts: HOSTS },
    ...HOSTS.map((host) => ({
      type: 'result',
      host,
      task: name,
      module: 'sample',
      status: 'ok',
      changes: [],
      result: {},
      milliseconds,
      ...(host.startsWith('cp') && outcome),
    })),
  ]
  const run = open('run', 'purge-proxy-env', { ...SETTINGS, check: false })
  close(run, hoursAgo(106), [
    { type: 'play', name: 'Purge the proxy', hosts: HOSTS },
    ...task('Find out what each host is', 240, { message: words }),
    ...task('Edit the static pods', 21_000, {
      status: 'changed',
      changes: [{ kind: 'write', summary: `write ${path}`, diff }],
    }),
    ...task("Read a pod's logs through the API", 1300),
  ])
  return run.record.id
}

function open(command: string, name: string, settings = SETTINGS) {
  const run = OpenRun.create({ command, playbook: { name, path: '', digest: '' }, settings, hosts: HOSTS })
  run.log({ type: 'run', run: run.record.id, command, playbook: name, check: settings.check, hosts: HOSTS })
  return run
}

function close(run: OpenRun, started: string, events): void {
  const recap = Object.fromEntries(HOSTS.map((host) => [host, emptyRecap()]))
  let milliseconds = 1900
  for (const event of events) {
    run.log(event)
    if (event.type !== 'result') continue
    recap[event.host].ok++
    if (event.status === 'changed') recap[event.host].changed++
    if (event.host === HOSTS[0]) milliseconds += event.milliseconds
  }
  run.log({ type: 'summary', run: run.record.id, hosts: recap, unverified: [], milliseconds })
  run.update({ started, ended: new Date(Date.parse(started) + milliseconds).toISOString(), status: 'ok', recap })
  run.close()
}
