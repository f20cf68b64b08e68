// doctor's report, as the terminal and the page show the same events.
import t from 'tap'
import { renderPage } from '#controller/report/html/render.ts'
import { runView } from '#controller/report/html/run.ts'
import { Screen } from '#controller/report/screen.ts'
import { TerminalReport } from '#controller/report/terminal.ts'
import { emptyRecap } from '#controller/run/executor/state.ts'
import { headlineOf, sectionOf, textsOf } from '../../support/page-text.ts'
import { CHECKS, finding, QUOTED, workers } from '../../support/sample-fleet.ts'

const NO_ROUTE = { code: 'unreachable', message: 'no route to w2', hint: 'Look at the network.' }

function diagnosis({ hosts = ['cp1', 'w1', 'w2'], findings = [], gaps = [], lost = [], scope = {} } = {}) {
  const { checks = CHECKS } = scope
  const recapOf = (host) => {
    const skipped = gaps.filter((gap) => gap.host === host).length
    return { ...emptyRecap(), ...(lost.includes(host) ? { unreachable: 1 } : { ok: checks.length - skipped, skipped }) }
  }
  const answered = hosts.filter((host) => !lost.includes(host)).map((host) => ({ host, roles: ['worker'] }))
  const unverified = [
    ...gaps,
    ...lost.flatMap((host) => checks.map((check) => ({ host, check, why: NO_ROUTE.message }))),
  ]
  const recaps = Object.fromEntries(hosts.map((host) => [host, recapOf(host)]))
  return [
    { type: 'run', run: 'r', command: 'doctor', playbook: 'doctor', check: true, hosts },
    ...lost.map((host) => ({ type: 'error', host, error: NO_ROUTE })),
    ...findings.map((each) => ({ type: 'finding', ...each })),
    { type: 'examined', checks, hosts: answered, incomplete: false, ...scope },
    { type: 'summary', run: 'r', hosts: recaps, unverified, milliseconds: 1 },
  ]
}

function show(events, verbosity = 0) {
  const out = { text: '', write: (text) => (out.text += text) }
  const report = new TerminalReport(new Screen(out, { write() {} }, {}), verbosity)
  for (const event of events) report.emit(event)
  report.close()
  const page = renderPage('run', runView(events))
  return { terminal: out.text, lastLine: /(.*) · 0\.0s/.exec(out.text)[1], page, headline: headlineOf(page) }
}

t.test('the terminal and the page come to the same verdict', async (t) => {
  const gaps = [{ host: 'cp1', check: CHECKS[0], why: 'the API is down' }]
  const interrupted = [
    diagnosis()[0],
    { type: 'error', error: { code: 'interrupted', message: 'the checks were interrupted' } },
    { ...diagnosis().at(-1), hosts: {} },
  ]
  const only = { checks: CHECKS.slice(0, 1), omitted: CHECKS.slice(1) }
  const cases = [
    [diagnosis(), 'green', 'No fault found'],
    [diagnosis({ gaps }), 'green', 'No fault found in what could be checked'],
    [diagnosis({ scope: only }), 'green', 'No fault found', '65 checks left out'],
    [diagnosis({ findings: [finding('w1', { severity: 'note' })] }), 'green', 'No fault found', '1 note'],
    [diagnosis({ findings: [finding('w1', { severity: 'warning' })] }), 'yellow', 'Findings', '1 warning'],
    [diagnosis({ findings: [finding('w1'), finding('w2')] }), 'red', 'Findings', '1 error'],
    [diagnosis({ lost: ['w2'] }), 'red', 'Not finished', '1 host not examined'],
    [diagnosis({ gaps, scope: { incomplete: true } }), 'red', 'Incomplete'],
    [interrupted, 'red', 'Not finished', '3 hosts not examined'],
  ]
  for (const [events, tone, words, facts] of cases) {
    const { lastLine, headline } = show(events)
    const closing = `${tone === 'green' ? '✓' : '✗'} ${words.replace('Findings', 'Found')}`
    t.same(
      [headline, lastLine],
      facts ? [`${tone}: ${words} ${facts}`, `${closing}: ${facts}`] : [`${tone}: ${words}`, closing],
    )
  }
  t.equal(sectionOf(show(interrupted).page, 'hosts'), 'Hosts cp1 w1 w2 not checked', 'Ctrl-C blames no host')
})

t.test('a cause is told once, with what it explains, and its command stands alone', async (t) => {
  const words = { message: 'Certificates have expired', advice: 'Look first.', fix: 'nodemend run renew-certs' }
  const files = ['a.crt', 'b.crt'].map((file) => ({ ...finding('cp1', { ...words, evidence: [file] }), key: file }))
  const effect = (host, message) => finding(host, { check: 'health', message, causedBy: 'b.crt' })
  const note = finding('w2', { severity: 'note', message: 'All is old', evidence: [] })
  const findings = [...files, effect('cp1', 'etcd is down'), effect('w1', 'It is not Ready'), note]
  const { terminal, page } = show(diagnosis({ findings }))
  t.match(
    terminal,
    `✗ error Certificates have expired · sample-check-3 · cp1
    evidence  a.crt
              b.crt
    explains  etcd is down (health)
              It is not Ready (health, on w1)
    advice    Look first.
    fix       nodemend run renew-certs
`,
  )
  t.equal(
    sectionOf(page, 'attention'),
    'Needs attention error Certificates have expired sample-check-3 cp1 Evidence a.crt b.crt ' +
      'Explains etcd is down (health) It is not Ready (health, on w1) Advice Look first. Fix nodemend run renew-certs',
  )
  t.same(textsOf(page, 'pre'), [words.fix])
  t.match(sectionOf(page, 'notes'), 'note All is old')
  t.match(
    sectionOf(page, 'hosts'),
    'cp1 worker error: sample-check-3 w1 worker error: health w2 worker no fault found note',
  )
})

t.test("a host's evidence is whole and in order, and only that of further hosts is folded", async (t) => {
  const hosts = workers(200)
  const findings = hosts.map((host) => finding(host, { evidence: [...QUOTED, `on ${host}`] }))
  const { terminal, page } = show(diagnosis({ hosts, findings }))
  const printed = terminal.split('\n').map((line) => line.trim())
  const whole = [...QUOTED, `on ${hosts[0]}`]
  t.same(printed.slice(4, 24), [...whole, 'and that of 199 more hosts; -v shows all'])
  t.same(textsOf(page, 'code class').slice(0, 19), whole)
  t.match(page, '<code class="cut">- maxPods: 0</code><code class="add">+ }</code>')
  t.match(page, /On 199 more hosts[^]*on k8s-prod-worker-200/)
  t.match(show(diagnosis({ hosts, findings }), 1).terminal, 'on k8s-prod-worker-200')
})

t.test('a check is not called made where it was not', async (t) => {
  const checks = ['certs', 'etcd', 'webhook']
  const gaps = [
    { host: 'cp1', check: 'etcd', why: 'it is a folder' },
    { host: 'w1', check: 'webhook', why: 'it is a folder' },
  ]
  const { terminal, page } = show(diagnosis({ gaps, scope: { checks } }))
  t.match(
    terminal,
    'Checked\n  certs\n\nNot checked\n  it is a folder (cp1)\n    etcd\n  it is a folder (w1)\n    webhook\n',
  )
  t.match(sectionOf(page, 'hosts'), /cp1 worker no fault found 1 check not made etcd .* examined certs$/)
  t.equal(
    sectionOf(page, 'not-checked'),
    'Not checked it is a folder cp1 1 check etcd it is a folder w1 1 check webhook',
  )

  const hosts = [{ host: 'cp1', roles: ['worker'], omitted: ['etcd'] }]
  const chosen = show(diagnosis({ hosts: ['cp1'], scope: { checks, hosts, omitted: ['kernel'] } }))
  t.match(sectionOf(chosen.page, 'hosts'), /2 checks not made etcd, kernel .* examined certs, webhook$/)

  const stored = diagnosis({ gaps: [{ host: 'cp1', what: 'etcd: it is a folder' }] })
  const earlier = show(stored.filter(({ type }) => type !== 'examined'))
  t.equal(sectionOf(earlier.page, 'hosts'), 'Hosts cp1 no fault found 1 check not made etcd w1 w2 no fault found')
})

t.test('many checks are counted, and -v names them', async (t) => {
  const gaps = CHECKS.slice(30).map((check) => ({ host: 'w1', check, why: 'the API is down' }))
  const lists =
    'Checked\n  30 checks; -v names them\n\nNot checked\n  the API is down (w1)\n    36 checks; -v names them\n'
  t.match(show(diagnosis({ gaps })).terminal, lists)
  t.same(show(diagnosis({ gaps }), 1).terminal.match(/sample-check-\d+|baseline/g), CHECKS)
})

t.test('a missing host has one card', async (t) => {
  const known = (severity) => finding('w2', { severity, message: 'Its Node is silent', evidence: ['since noon'] })
  const cases = [
    [[], 'unreachable no route to w2 w2 Advice Look at the network.'],
    [
      [known('error')],
      'error Its Node is silent sample-check-3 w2 Evidence no route to w2 since noon Advice Look at the network.',
    ],
    [
      [known('note')],
      'unreachable Its Node is silent sample-check-3 w2 Evidence no route to w2 since noon Advice Look at the network.',
    ],
  ]
  for (const [findings, card] of cases) {
    const { page, terminal } = show(diagnosis({ findings, lost: ['w2'] }))
    t.same([textsOf(page, 'article'), page.split(NO_ROUTE.message).length], [[card], 2])
    t.match(terminal, 'Not checked\n  no route to w2 (w2)\n    every check\n')
  }
})
