// logs/ holds what journalctl and containerd wrote on the lab, without some routine lines.
import { readFileSync } from 'node:fs'
import { uptime } from 'node:os'
import t from 'tap'
import { decisiveLines } from '#agent/formats/log-lines.ts'
import { addonOf } from '#agent/kubeadm/addon-pods.ts'
import { lastRunOfContainer, linesInLog } from '#agent/kubeadm/failed-container.ts'
import { lastRunOfUnit } from '#agent/kubeadm/failed-unit.ts'

const textOf = (path) => readFileSync(new URL(`${path}.txt`, import.meta.url), 'utf8')
const linesOf = (path) => textOf(path).split('\n')

t.test('the lines that decide are above the stack and the list of flags', async (t) => {
  t.same(decisiveLines(linesOf('../etcd-data/logs/db-meta')), [
    'failed to open database: invalid database',
    'panic: failed to open database',
  ])
  t.same(decisiveLines(linesInLog(textOf('logs/scheduler'))), [
    `"command failed" err="couldn't create leader elector: leaseDuration must be greater than renewDeadline"`,
  ])
  const usage = ['Usage:', '  kubelet [flags]', '', 'Flags:', '      --address ip   The IP address (default 0.0.0.0)']
  t.same(decisiveLines(['Error: unknown flag: --x', ...usage]), ['Error: unknown flag: --x'])
  t.same(decisiveLines(['E0102 03:04:05.6 7 run.go:72] "command failed" err=<', '\tline 3: bad', ' >']), [
    '"command failed" err=< line 3: bad >',
  ])
  t.same(decisiveLines(['starting', 'try 1', 'try 2', 'gave up']), ['starting', 'try 2', 'gave up'], 'no levels')
  t.match(decisiveLines([`Error: ${'wrapped: '.repeat(200)}the root`]), [/^Error: .{133} … .{252}the root$/])
})

t.test("a container's log is read in the runtime's format", async (t) => {
  t.same(linesInLog('cut off\nT stderr P one \nT stderr F line\nT stdout F \n'), ['one line', ''])
  t.same(linesInLog('{"log":"of Docker\\n","stream":"stderr"}\n'), ['of Docker'])
})

t.test('the last run of a unit', async (t) => {
  const read = (state, isRunning = false) => {
    const show = Object.entries({ Result: 'exit-code', NRestarts: 2, ...state }).map((pair) => pair.join('='))
    const query = async ([program]) => ({
      rc: 0,
      stdout: program === 'systemctl' ? show.join('\n') : textOf('logs/kubelet'),
    })
    return lastRunOfUnit({ query, files: { stat: () => isRunning } }, 'kubelet')
  }
  const run = await read({ ActiveState: 'activating' })
  t.match(run, { end: 'exited with status 1', restarts: 2, runsAgain: false, wasStopped: false })
  t.match(decisiveLines(run.lines).at(-1), /^"command failed" err=.*invalid argument "11O"/)
  t.equal(run.lines.filter((line) => line.includes('11O')).length, 1, 'no line of an earlier run')
  t.equal(Math.round((run.ended - run.since) / 1250), 2, 'it has failed three times, 1.25 s apart')

  const up = (seconds) => {
    const started = (uptime() - seconds) * 1e6
    return { ActiveState: 'active', Result: 'success', MainPID: 7, ExecMainStartTimestampMonotonic: started }
  }
  t.equal(await read({ ActiveState: 'inactive' }), undefined, 'it was stopped')
  t.equal(await read(up(30), true), undefined, 'it has outlived that run')
  t.match(await read(up(0), false), { runsAgain: false }, 'it was caught in the moment before its next failure')
})

t.test('the last run of a container', async (t) => {
  const now = Date.now()
  const pod = { namespace: 'kube-system', name: 'kube-scheduler-cp1', uid: 'u' }
  const instance = (restarts, more) => {
    const annotations = { 'io.kubernetes.container.restartCount': String(restarts) }
    return { pod, name: 'kube-scheduler', sandboxId: 's', annotations, ...more }
  }
  const dead = instance(3, { state: 'exited', exitCode: 1, started: now - 51_000, finished: now - 50_000 })
  const running = (age) => instance(4, { state: 'running', started: now - age })
  const read = (instances, sandbox) => {
    const query = async () => ({ stdout: textOf('logs/scheduler') })
    return lastRunOfContainer({ query }, instances, [{ id: 's', ready: true, created: now - 125_000, ...sandbox }])
  }
  const log = '/var/log/pods/kube-system_kube-scheduler-cp1_u/kube-scheduler/3.log'
  t.match(await read([dead]), { log, end: 'exited with status 1', since: now - 125_000, runsAgain: false })
  t.match(await read([dead], { created: 0 }), { since: dead.finished }, 'it ran well for long')
  t.match(await read([{ ...dead, started: now - 120_000 }]), { since: dead.finished }, 'its last run went well')
  t.match(await read([{ ...dead, exitCode: 137, reason: 'OOMKilled' }]), { end: /memory/, wasStopped: false })
  t.match(await read([running(-60_000), dead]), { runsAgain: true })
  t.equal(await read([running(10_000), dead]), undefined, 'it has outlived that run')
  t.equal(await read([running(-60_000), { ...dead, exitCode: 0 }]), undefined, 'it was only restarted')
  t.equal(await read([dead], { ready: false }), undefined, 'its pod is from before a reboot or an edit')
})

t.test("the network's pods are known by their names", async (t) => {
  const names = ['kube-proxy-7x2lp', 'coredns-66bc5c9577-4zq8d', 'calico-node-9k2vd', 'cilium-operator-5d-9k2vd']
  t.same(
    names.map((name) => addonOf({ name, namespace: 'kube-system' })),
    ['kube-proxy', 'coredns', 'cni', undefined],
  )
  t.equal(addonOf({ name: names[1], namespace: 'shop' }), undefined)
})
