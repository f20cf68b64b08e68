import { PassThrough } from 'node:stream'
import t from 'tap'
import { Progress } from '#controller/report/progress.ts'
import { queueQuestions } from '#controller/report/questions.ts'
import { recapLines } from '#controller/report/recap.ts'
import { Screen } from '#controller/report/screen.ts'
import { TerminalReport } from '#controller/report/terminal.ts'
import { renderLine, wrap } from '#controller/report/text.ts'

function output(terminal = {}) {
  const sink = { text: '', write: (text) => (sink.text += text), ...terminal }
  return sink
}

function report(events, { terminal = {}, env = {} } = {}) {
  const out = output(terminal)
  const reader = new TerminalReport(new Screen(out, out, env), 0)
  for (const event of events) reader.emit(event)
  reader.close()
  return out.text
}

const hosts = ['cp1', 'w1']
const task = (name) => ({ type: 'task', name, hosts, place: { file: '/srv/site.yml', line: 7, column: 5 } })
const result = (host, status, more = {}) => ({
  type: 'result',
  host,
  task: 'Edit',
  module: 'm',
  status,
  changes: [],
  result: {},
  milliseconds: 1,
  ...more,
})
const recap = (counts) => ({
  ok: 0,
  changed: 0,
  failed: 0,
  unreachable: 0,
  skipped: 0,
  rescued: 0,
  ignored: 0,
  ...counts,
})
const edit = {
  kind: 'write',
  summary: 'write /etc/x',
  why: 'drop b',
  diff: { label: '/etc/x', before: 'a\nb\n', after: 'a\nc\n' },
}

t.test('a run in a pipe', async (t) => {
  const failure = {
    error: { code: 'task-failed', message: 'It failed.', hint: 'Look.' },
    result: { rc: 2, stderr: 'one\ntwo' },
  }
  const text = report([
    { type: 'run', run: 'r1', command: 'run', playbook: 'site', check: false, hosts },
    { type: 'play', name: 'Mend', hosts },
    task('Look'),
    result('cp1', 'ok'),
    result('w1', 'skipped'),
    task('Edit'),
    result('cp1', 'changed', { changes: [edit] }),
    result('w1', 'changed', { changes: [edit] }),
    task('Loop'),
    result('w1', 'changed', { type: 'item', label: 'a' }),
    result('w1', 'changed'),
    result('cp1', 'ok'),
    task('Talk'),
    ...['he', 'llo\nwor', 'ld'].map((text) => ({ type: 'output', host: 'w1', stream: 'stdout', text })),
    result('w1', 'ok'),
    task('Try'),
    result('cp1', 'failed', failure),
    {
      type: 'summary',
      run: 'r1',
      hosts: { cp1: recap({ ok: 3, changed: 1, failed: 1 }), w1: recap({ ok: 3, changed: 2, skipped: 1 }) },
      unverified: hosts.map((host) => ({ host, what: 'pod logs' })),
      resume: 'nodemend resume r1',
      milliseconds: 61_000,
    },
  ])
  t.equal(
    text,
    `site · 2 hosts

▸ Mend · cp1, w1
  ✓ Look · 1 ok, 1 skipped
  • Edit
      cp1  changed
        write /etc/x: drop b
          --- /etc/x
          +++ /etc/x
          @@ -1,2 +1,2 @@
           a
          -b
          +c
      w1   changed  write /etc/x: drop b  (same diff as cp1)
  • Loop
      w1   changed [a]
      ok: cp1
  • Talk
      w1   │ hello
      w1   │ world
      ok: w1
  • Try
      cp1  failed
        It failed.
        rc     2
        stderr │ one
               │ two
        at /srv/site.yml:7:5
        → Look.

Recap
  cp1  ok=3  changed=1  failed=1  unreachable=0  skipped=0
  w1   ok=3  changed=2  failed=0  unreachable=0  skipped=1

Not verified
  pod logs (cp1, w1)

✗ Not finished: 1 host failed, 2 hosts changed · 1m01s · run r1
→ To resume: nodemend resume r1
`,
  )
})

t.test('a plan marks what cannot be undone or previewed', async (t) => {
  const changes = [{ kind: 'command', summary: 'run kubeadm reset', irreversible: true }]
  const steps = [
    ...hosts.map((host) => result(host, 'changed', { changes })),
    result('w1', 'skipped', { task: 'Join', unknown: 'needs a token' }),
  ]
  const text = report([{ type: 'plan', steps }])
  t.match(text, 'cp1, w1  run kubeadm reset  [irreversible]')
  t.match(text, '~ Join\n      w1  [unknown] needs a token')
  t.match(text, '! 2 changes cannot be rolled back.\n! 1 step could not be previewed')
})

t.test('a plan shows a diff once for all its hosts, though their files differ elsewhere', async (t) => {
  const step = (host, task, value = 'c') => {
    const file = (last) => `address: ${host}\n${host === 'cp2' ? 'extra\n' : ''}1\n2\n3\n${last}\n`
    const diff = { label: '/etc/x', before: file('b'), after: file(value) }
    return result(host, 'changed', { task, changes: [{ ...edit, diff }] })
  }
  const restart = result('cp1', 'changed', { task: 'Restart', changes: [{ kind: 'unit', summary: 'restart x' }] })
  const steps = [
    step('cp1', 'Edit'),
    restart,
    step('cp2', 'Edit'),
    step('w1', 'Last'),
    step('w2', 'Last'),
    step('w3', 'Last', 'd'),
  ]
  const text = report([{ type: 'plan', steps }])
  t.same(
    text.match(/^ +\+\w$/gm).map((line) => line.trim()),
    ['+c', '+d'],
  )
  t.match(text, 'write /etc/x: drop b  (the same on cp2, w1, w2)\n')
  t.match(text, 'cp2  write /etc/x: drop b  (same diff as cp1)')
  t.match(text, 'w1, w2  write /etc/x: drop b  (same diff as cp1)')
})

t.test('the end of a temporary change is told in plain words', async (t) => {
  const inWords = { inPlace: 'the cordon of node w1', undone: 'uncordoned w1' }
  const changes = [
    { kind: 'api-patch', summary: 'patch node w1', inWords },
    { kind: 'remove', summary: 'remove /etc/x' },
  ]
  t.equal(
    report([{ type: 'released', host: 'cp1', changes }]),
    '  ↩ uncordoned w1 · on cp1\n  ↩ undid a temporary change: remove /etc/x · on cp1\n',
  )
})

t.test('the last line claims no more than is known', async (t) => {
  const run = { type: 'run', run: 'r', command: 'run', playbook: 'site', check: true, hosts }
  const summary = { type: 'summary', run: 'r', hosts: { w1: recap({}) }, unverified: [], milliseconds: 1 }
  t.match(
    report([run, result('w1', 'skipped', { unknown: 'a command' }), summary]),
    'Checked: 1 step could not be previewed',
  )
  t.match(report([run, { type: 'error', error: { code: 'locked', message: 'Busy.' } }, summary]), 'Not finished')
})

t.test('nothing is said twice', async (t) => {
  const changed = result('w1', 'changed', { changes: [edit] })
  t.match(report([{ type: 'plan', steps: [changed] }, changed]), '(same diff as in the plan)')
  const failed = result('w1', 'failed', { error: { code: 'task-failed', message: 'Gone.' } })
  t.equal(report([task('Loop'), { ...failed, type: 'item', label: 'a' }, failed]).match(/Gone/g).length, 1)
  const skips = hosts.map((host) => result(host, 'skipped', { message: 'not live' }))
  t.equal(report([task('Run'), ...skips]), '  - Run · 2 skipped (not live)\n')
})

t.test('exec shows what the command printed', async (t) => {
  const run = { type: 'run', run: 'r', command: 'exec', playbook: 'exec', check: false, hosts }
  const results = [
    result('cp1', 'changed', { result: { rc: 0, stdout: 'up' } }),
    result('w1', 'ok', { result: { changed: false, ping: 'pong' } }),
  ]
  t.equal(report([run, task('command'), ...results]), 'cp1  changed  up\nw1   ok  {"ping":"pong"}\n')
})

t.test("a host's control characters stay text", async (t) => {
  const evil = '\x1b]0;x\x07\x9b2J\r\u202e'
  const changes = [{ kind: 'write', summary: `${evil}\nforged`, diff: { label: evil, before: '', after: evil } }]
  const text = report([
    task(evil),
    { type: 'output', host: 'w1', stream: 'stdout', text: evil },
    result('w1', 'failed', { changes, message: evil, error: { code: 'task-failed', message: evil, hint: evil } }),
    { type: 'warning', host: evil, message: evil },
  ])
  t.notMatch(text, /[\0-\x09\x0b-\x1f\x7f-\x9f\u202e]|^forged/m)
  t.match(text, '\\x1b]0;x\\x07\\x9b2J\\r\\u202e\\nforged')
})

t.test('colour', async (t) => {
  const events = [task('Edit'), result('w1', 'changed', { changes: [edit] })]
  t.match(report(events, { terminal: { isTTY: true } }), '\x1b[31m-b\x1b[0m')
  t.notMatch(report(events, { terminal: { isTTY: true }, env: { NO_COLOR: '1' } }), /\x1b\[\d+m/)
  t.notMatch(report(events, { terminal: { isTTY: true }, env: { TERM: 'dumb' } }), '\x1b')
})

t.test('the live area is bounded, and shows uploads', async (t) => {
  const many = Array.from({ length: 200 }, (_, index) => `node${index}`)
  const progress = new Progress()
  progress.begin('Install', many)
  for (const host of many) progress.note(host, { text: 'uploading the runtime', done: 5e6, total: 1e7 })
  progress.finish('node0')
  const lines = progress.lines(6).map((line) => renderLine(line, false, 50))
  t.match(lines, [
    /Install {2}1\/200/,
    /node1 +█{10}░{10} +5\.0\/10\.0 MB.*…$/,
    /node2/,
    /node3/,
    /node4/,
    /and 195 more/,
  ])
  t.equal(lines[1].length, 50)
  t.equal(progress.lines(100).length, 12)
  t.equal(progress.takeNews().length, 199)
  progress.note('node1', { text: 'uploading the runtime', done: 6e6, total: 1e7 })
  t.same(progress.takeNews(), [], 'a pipe hears of an upload once')
})

t.test('an upload shows the time that is left, once its pace is known', async (t) => {
  const progress = new Progress()
  const start = Date.now()
  const lineAt = (seconds, done) => {
    const { now } = Date
    Date.now = () => start + seconds * 1000
    progress.note('a', { text: 'uploading the runtime', done, total: 3e7 })
    const line = renderLine(progress.lines(5)[1], false, 100)
    Date.now = now
    return line
  }
  t.match([lineAt(0, 1e7), lineAt(1, 1.2e7), lineAt(10, 1.5e7)], [/runtime$/, /runtime$/, /runtime \(30s left\)$/])
})

t.test('questions take turns, and hold the output back', async (t) => {
  const [input, echo, out] = [new PassThrough(), new PassThrough(), output()]
  const screen = new Screen(out, out, {})
  const stop = new AbortController()
  const ask = queueQuestions(screen, { input, output: echo, interrupt: stop.signal, onCtrlC: () => stop.abort() })
  const replies = { 'Sure?': 'yes\r', 'Password:': 'hunter22\r', 'Third?': '\x03' }
  let seen = ''
  echo.on('data', (chunk) => {
    seen += chunk
    const question = Object.keys(replies).find((text) => chunk.includes(text))
    if (!question) return
    screen.print([[question]])
    t.notMatch(out.text, question)
    setImmediate(() => input.write(replies[question]))
  })
  const answers = await Promise.allSettled([
    ask('Sure?'),
    ask('Password:', { hidden: true }),
    ask('Third?'),
    ask('Fourth?'),
  ])
  t.same(
    answers.map((answer) => answer.value ?? answer.reason.code),
    ['yes', 'hunter22', 'interrupted', 'interrupted'],
  )
  t.notMatch(seen, /hunter22|Fourth/)
  t.equal(out.text, 'Sure?\nPassword:\nThird?\n')
})

t.test('a wait shows its whole reason and its deadline', async (t) => {
  t.capture(Date, 'now', () => 1000)
  const text = "1 of 1 pods to go; shop/db: Cannot evict pod as it would violate the pod's disruption budget keep-db."
  const progress = new Progress()
  progress.begin('Drain', ['w1'])
  progress.note('w1', { text, deadline: 291_000 })
  const shown = (rows) => progress.lines(rows, 60).map((line) => renderLine(line, false, 60).trim())
  t.equal(shown(20).slice(1).join(' '), `w1  ${text} (gives up in 4m50s)`)
  t.same(shown(3).slice(1), ['w1  1 of 1 pods to go; shop/db: C… (gives up in 4m50s)'], 'a small terminal')
  t.same(progress.takeNews(), [['w1', `${text} (gives up in 4m50s)`]])
})

t.test('a run in which no task ran is not done', async (t) => {
  const summary = { type: 'summary', run: 'r', hosts: {}, unverified: [], milliseconds: 0 }
  const last = recapLines(summary, { check: false, brief: false, faulted: false, unknown: 0 }).at(-1)
  t.match(renderLine(last, false), /^! Nothing ran: no host or no task was selected/)
})

t.test('a drain that a budget would block gets no green tick', async (t) => {
  const checked = result('w1', 'ok', { result: { blocked_by: ['The disruption budget shop/keep-db would block it'] } })
  const text = report([{ type: 'task', name: 'Check the drain', hosts: ['w1'] }, checked])
  t.match(text, /• Check the drain\n +w1 +would be blocked/)
})

t.test('a command in advice is never broken over lines', async (t) => {
  const command = `\`iptables -I INPUT ${'-m comment '.repeat(7)}-j ACCEPT\``
  t.equal(wrap(`Allow it with ${command}, and save the rules.`), `Allow it with\n${command},\nand save the rules.\n`)
})
