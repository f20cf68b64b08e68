import t from 'tap'
import { faultIssue } from '#controller/drift/issues.ts'
import { verdictLines } from '#controller/report/drift.ts'
import { renderLine } from '#controller/report/text.ts'
import { buildServer } from '#controller/server/index.ts'
import { headlineOf, sectionOf, textOf, textsOf } from '../../support/page-text.ts'
import { edited, found, storeCheck, worker, workers } from '../../support/sample-fleet.ts'
import { useScratchState } from '../../support/sample-history.ts'

const DAY = 24
const server = buildServer({})
const get = async (url = '/') => (await server.inject(url)).body
const printed = (verdict) => verdictLines(verdict).map((line) => renderLine(line, false))
const tabsOf = (page) => textsOf(page, 'nav class="tabs"')[0]
const [a, b] = workers(2)
const LIMITED = { watch: 'doctor-528c77', title: 'doctor on hosts.ini, limited to b', hosts: [b] }

t.test('a check with --limit gives way to a later one that has looked at its hosts', async (t) => {
  useScratchState(t)
  storeCheck({ ...LIMITED, issues: [edited(b)], hours: 2 })
  storeCheck({ watch: 'other', inventory: '/srv/other/hosts.ini', hours: 1 })
  storeCheck({ watch: 'site', checks: ['site'], hours: 1 })
  storeCheck({ issues: [faultIssue(b, { code: 'unreachable', message: 'no route' })], hours: 1 })
  t.match(
    tabsOf(await get()),
    'limited to b Drifted',
    'not to another cluster, other checks, or a check that was blind',
  )

  storeCheck()
  const page = await get()
  t.equal(headlineOf(page), 'green: In sync')
  t.match(tabsOf(page), /^fleet In sync .* doctor on hosts.ini, limited to b Superseded$/)
  t.equal(headlineOf(await get(`/watches/${LIMITED.watch}`)), 'dim: Superseded 2 hours ago: Drifted, 1 drift')
})

t.test('a check names a later one of some of its hosts', async (t) => {
  useScratchState(t)
  storeCheck({ issues: [edited(b)], hours: 1 })
  storeCheck(LIMITED)
  t.match(
    textOf(await get()),
    new RegExp(`Drifted 1 drift .* A later check has looked at ${b} again: In sync, just now`),
  )
})

t.test('an old check is out of date, and nothing of its result is green', async (t) => {
  useScratchState(t)
  storeCheck({ hours: 40 * DAY })
  const page = await get()
  t.equal(headlineOf(page), 'yellow: Out of date 40 days ago: In sync')
  t.match(page, '<title>Out of date')
  t.notMatch(page, 'badge green')
  storeCheck({ hours: DAY })
  t.equal(headlineOf(await get()), 'green: In sync')
})

t.test('of 200 hosts, those in trouble come first, and an error before a drift', async (t) => {
  useScratchState(t)
  const [both, drifted, lost] = [77, 120, 199].map(worker)
  const silence = faultIssue(lost, { code: 'unreachable', message: 'no route' })
  storeCheck({ hosts: workers(200), issues: [edited(both), found(both), edited(drifted), silence] })
  const page = await get()
  const glance = `${both} error: sample-check-3 ${lost} unreachable ${drifted} drift: baseline`
  t.match(textOf(page), `${glance} Needs attention error kubelet keeps crashing`)
  const rows = `${both} error: sample-check-3 drift: baseline ${lost} unreachable ${drifted} drift: baseline ${worker(1)}`
  t.match(sectionOf(page, 'hosts'), new RegExp(`^Hosts ${rows} .* and 192 more .* in sync 66 checks made`))

  const verdict = storeCheck({ issues: [edited(a), found(a, { evidence: [] })] })
  t.equal(headlineOf(await get()), 'red: Drifted 1 drift, 1 finding')
  t.match(printed(verdict).slice(2, 5), [a, '✗ error: kubelet keeps crashing', '~ drift: /etc/a has changed'])
  t.match(verdictLines(verdict).at(-1)[0], { style: 'red', text: '~ Drifted' })
  t.same(textsOf(await get('/runs?limit=1'), 'span class="badge red"'), ['Drifted'])
})

t.test('each host has its own time, and every name can be opened', async (t) => {
  useScratchState(t)
  const hosts = workers(21)
  storeCheck({ hosts, issues: [edited(a)], hours: 9 * DAY })
  storeCheck({ hosts, issues: hosts.map(edited) })
  const cards = textsOf(await get(), 'article')
  const recent = `${hosts.slice(1, 6).join(' ')} and 15 more ${hosts.slice(6).join(' ')}`
  t.equal(cards.length, 1)
  t.match(cards[0], new RegExp(`baseline ${a} since [^,]+, 9 days ago ${recent} since [^,]+, just now new from`))
})

t.test("a check's findings are told by their causes, on the page as on the terminal", async (t) => {
  useScratchState(t)
  const words = { message: 'Certificates have expired', advice: 'Look first.', fix: 'nodemend run renew-certs' }
  const files = workers(12).map((key) => found(a, { ...words, key, evidence: [`${key}.crt`] }))
  const effect = found(b, { check: 'health', message: 'It is not Ready', causedBy: worker(5) })
  const verdict = storeCheck({ issues: [...files, effect] })
  const page = await get()
  const explained = `It is not Ready (health, on ${b})`
  t.equal(headlineOf(page), 'red: Findings 13 findings with 1 cause')
  t.match(textsOf(page, 'article'), { length: 1, 0: `-012.crt Explains ${explained} Advice Look first. Fix` })
  t.same(textsOf(page, 'pre'), [words.fix])
  t.match(printed(verdict).slice(-5), [
    `explains: ${explained}`,
    '→ Look first.',
    `→ ${words.fix}`,
    '',
    'Findings: 13 findings with 1 cause',
  ])

  storeCheck({ issues: [{ ...files[0], fix: undefined }] })
  t.same(textsOf(await get(), 'pre'), [words.fix], 'an earlier release stored the command only with the advice')
})

t.test('a host that stops several checks has one card', async (t) => {
  useScratchState(t)
  const error = { code: 'agent-start', message: 'there is no such folder' }
  storeCheck({
    issues: [faultIssue(a, error), faultIssue(a, error, 'site', 'Greet'), faultIssue(a, error, 'more', 'Copy')],
  })
  t.match(textsOf(await get(), 'article'), { length: 1, 0: `failed there is no such folder site, more ${a} since` })
})

t.test('the next certificate to expire is on every overview, with its date', async (t) => {
  useScratchState(t)
  const until = (notAfter) => [{ host: a, path: '/etc/kubernetes/pki/ca.crt', notBefore: '2020-01-01', notAfter }]
  storeCheck({ ...LIMITED, hosts: [a], certificates: until('2021-01-01'), hours: 3 })
  storeCheck({ certificates: until('2091-02-03'), hours: 2 })
  storeCheck({ watch: 'test', inventory: '/srv/test.ini', certificates: until('2090-01-01'), hours: 2 })
  storeCheck({ watch: 'site', checks: ['site'], issues: [edited(a)] })
  const listed = `expire ${a} ca.crt 2090-01-01 \\d+ years seen by test, 2 hours ago ${a} ca.crt 2091-02-03 \\d+ years$`
  t.match(sectionOf(await get(), 'certificates'), new RegExp(listed))
})
