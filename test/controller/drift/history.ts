import t from 'tap'
import { announceChanges } from '#controller/drift/issue-changes.ts'
import { faultIssue } from '#controller/drift/issues.ts'
import { buildReport } from '#controller/drift/report.ts'
import { metricsText } from '#controller/report/metrics.ts'
import { payloadOf, post, webhookOf } from '#controller/report/notify.ts'
import { useScratchState } from '../../support/sample-history.ts'
import { startWebhook } from '../../support/webhook.ts'

const drifted = (digest = '1') => ({ key: 'motd', kind: 'drift', host: 'a', check: 'site', title: 'Greet', digest })
const lost = faultIssue('a', { code: 'unreachable', message: 'no route' })
const failed = (check) => faultIssue('a', { code: 'task-failed', message: 'it broke' }, check)

/** The verdicts of checks on successive days, each given by the issues that it finds. */
function checks(days, { hosts = ['a', 'b'], certificates = [] } = {}) {
  const verdicts = []
  for (const [index, issues] of days.entries()) {
    const occasion = { watch: 'w', title: 'site', run: 'r', time: `2030-01-0${index + 1}`, milliseconds: 1500, hosts }
    const survey = { checks: [], issues, certificates: index === 0 ? certificates : [] }
    verdicts.push(buildReport(occasion, [survey], verdicts.at(-1)))
  }
  return verdicts
}

t.test('an issue is dated, and is not resolved by a check that could not look', async (t) => {
  const cases = [
    [[[drifted()]], 'drift', ['Greet since 1 new']],
    [[[], [drifted()], [drifted()]], 'drift', ['Greet since 2']],
    [[[drifted()], [drifted('2')]], 'drift', ['Greet since 1 changed']],
    [[[drifted()], []], 'in-sync', ['Greet resolved']],
    [[[drifted()], [], [drifted()]], 'drift', ['Greet since 3 new']],
    [[[drifted()], [lost]], 'unreachable', ['no route since 2 new', 'Greet since 1 stale']],
    [[[drifted()], [lost], [drifted()]], 'drift', ['Greet since 1', 'no route resolved']],
    [[[drifted()], [failed('site')]], 'failed', ['it broke since 2 new', 'Greet since 1 stale']],
    [[[drifted()], [failed('other')]], 'failed', ['it broke since 2 new', 'Greet resolved']],
  ]
  for (const [days, status, expected] of cases) {
    const last = checks(days).at(-1)
    const told = [
      ...last.issues.map(({ title, since, news, stale }) =>
        [title, 'since', since.at(-1), news, stale && 'stale'].filter(Boolean).join(' '),
      ),
      ...last.resolved.map(({ title }) => `${title} resolved`),
    ]
    t.same([last.status, told], [status, expected])
  }
})

t.test('a diff that hosts share is shown under the first of them', async (t) => {
  const changes = [{ summary: 'write', diff: { label: '/etc/motd', before: '', after: 'hello\n' } }]
  const onB = [
    { ...failed('site'), host: 'b' },
    { ...drifted(), key: 'other', host: 'b', changes },
  ]
  const [verdict] = checks([[{ ...drifted(), changes }, ...onB]])
  t.match(payloadOf(verdict, { raised: verdict.issues, resolved: [] }).text, /\nb\n[^]*\+hello\na\n[^]*same diff as b/)
})

t.test('news waits for each audience until it has been delivered', async (t) => {
  useScratchState(t)
  const [first, second] = checks([[drifted()], [drifted()]])
  const heard = []
  const tell = (verdict, audience) =>
    announceChanges(verdict, audience, ({ raised }) => heard.push([audience, raised.length]))
  await t.rejects(announceChanges(first, 'down', () => Promise.reject(new Error('no answer'))))
  await tell(first, 'up')
  for (const audience of ['up', 'down', 'down']) await tell(second, audience)
  t.same(heard, [
    ['up', 1],
    ['down', 1],
  ])
})

t.test('a post is tried again only where that may help, and no error gives the URL away', async (t) => {
  const cases = [
    [[500, 429], 3],
    [[503, 503, 503], 3, /status 503, in 3 attempts/],
    [[404], 1, /status 404, in 1 attempt/],
    [[302], 1, /status 302/],
  ]
  for (const [answers, tries, complaint] of cases) {
    const { url, posts } = await startWebhook(t, answers)
    const error = await post(new URL(url), {}, { timeout: 60_000, pauses: [0, 0] }).catch(String)
    t.match([posts.length, error ?? 'delivered'], [tries, complaint ?? 'delivered'])
    t.notMatch(error, 'secret-path')
  }
  const silent = await startWebhook(t, ['hang', 'hang'])
  await t.rejects(post(new URL(silent.url), {}, { timeout: 20, pauses: [0] }), /no answer in time, in 2 attempts/)

  const { url, headers } = await startWebhook(t)
  await post(webhookOf(url.replace('//', '//me:p%40ss@')), {})
  t.equal(headers[0].authorization, `Basic ${btoa('me:p@ss')}`)
  for (const bad of ['', 'hooks.example/secret', 'file:///etc/passwd'])
    t.throws(() => webhookOf(bad), { code: 'usage', message: '--notify: this is not a URL' })
})

t.test("a host's words stay text in a notification and in a label", async (t) => {
  const host = 'a"\\\n'
  const issue = { ...drifted(), host, title: '<!channel> ``` \x1b[2J', detail: 'a line\n'.repeat(2000) }
  const [verdict] = checks([[issue]], { hosts: [host] })
  const { text } = payloadOf(verdict, { raised: verdict.issues, resolved: [] })
  t.match(text, '&lt;!channel&gt; ˋˋˋ \\x1b[2J')
  t.match(text, /… and \d+ more lines\n```$/)
  t.ok(text.length < 4000)
  t.match(metricsText([verdict]), String.raw`nodemend_drifts{watch="w",host="a\"\\\\n"} 1`)
})

t.test('the metrics keep what is known of a host that is lost', async (t) => {
  const expiring = (notAfter) => ({ host: 'a', path: '/ca.crt', notBefore: '1970-01-01', notAfter })
  const certificates = [expiring('1970-01-03'), expiring('1970-01-02')]
  const lines = metricsText(checks([[drifted()], [lost]], { certificates }).slice(1)).split('\n')
  t.same(
    lines.filter((line) => /^nodemend_(?!unknowns|failures)/.test(line)),
    [
      'nodemend_last_check_timestamp_seconds{watch="w"} 1893542400',
      'nodemend_check_duration_seconds{watch="w"} 1.5',
      'nodemend_in_sync{watch="w"} 0',
      'nodemend_host_reachable{watch="w",host="a"} 0',
      'nodemend_host_reachable{watch="w",host="b"} 1',
      'nodemend_drifts{watch="w",host="a"} 1',
      'nodemend_drifts{watch="w",host="b"} 0',
      'nodemend_drift_since_timestamp_seconds{watch="w",host="a"} 1893456000',
      'nodemend_certificate_expiry_timestamp_seconds{watch="w",host="a",path="/ca.crt"} 86400',
    ],
  )
})
