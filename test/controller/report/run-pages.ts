// The pages of real runs, beside what the terminal says of them.
import { join } from 'node:path'
import t from 'tap'
import { repeatedFlags } from '#controller/cli/repeated-flags.ts'
import { buildServer } from '#controller/server/index.ts'
import { OpenRun, readRun } from '#controller/store/history.ts'
import { nodemend } from '../../support/cli.ts'
import { decode, headlineOf, sectionOf, textOf, textsOf } from '../../support/page-text.ts'
import { project } from '../run/support.ts'

const TASKS = [
  { name: 'Write', copy: { dest: '/etc/motd', content: 'hello\n' } },
  { name: 'Try', fail: { msg: 'no matter' }, loop: [1], ignore_errors: true },
  { block: [{ name: 'Risk', fail: { msg: 'caught' } }], rescue: [{ debug: {} }] },
  { stat: { path: '/etc/go' }, register: 'go' },
  { name: 'Stop', fail: { msg: 'b is not ready' }, when: 'not go.stat.exists' },
]

const server = buildServer({})
const get = async (url) => (await server.inject(url)).body
const rowsOf = (page) => textsOf(page, 'tr').slice(1)

t.test('a run that fails: as a dry run, rolled back, and resumed', async (t) => {
  const { dir, cli, read, write } = await project(t, { tasks: TASKS, folders: { a: { 'etc/go': '' }, b: {} } })
  const env = { XDG_STATE_HOME: (process.env.XDG_STATE_HOME = join(dir, 'state')) }
  const terminal = async (...args) => (await nodemend(['runs', ...args], { env })).stdout
  const run = async (line) => (await cli(line)).events[0].run

  const dry = await run('run site.yml --check --report r.html')
  for (const page of [read('r.html'), await get(`/runs/${dry}`)]) {
    t.equal(headlineOf(page), 'red: Dry run, failed 1 host failed, 2 hosts would change')
    t.notMatch(textOf(page), /\bchanged\b/)
    t.equal(sectionOf(page, 'failures'), 'What failed Stop failed b b is not ready')
    t.same(textsOf(page, 'span class="badge red"'), ['failed', '1 failed', 'failed'], 'only the one that stopped b')
    t.match(textOf(page), /Try 2 failed \(ignored\).*Risk 2 failed \(rescued\)/)
  }
  t.match(await terminal(dry), /failed \(rescued\).*Not finished: 1 host failed, 2 hosts would change · dry run/s)

  const undone = await run('run site.yml')
  t.same(textsOf(await get(`/runs/${undone}`), 'pre'), [`nodemend resume ${undone}`])
  const rollback = await run('rollback last --yes')
  const page = await get(`/runs/${undone}`)
  t.equal(headlineOf(page), 'cyan: Failed, rolled back 1 host failed, 2 hosts changed')
  t.match(page, `href="../runs/${rollback}"`)
  t.notMatch(page + (await terminal(undone)), 'nodemend resume')

  const resumed = await run('run site.yml')
  write({ 'b/etc/go': '' })
  await cli('resume last')
  const whole = await get(`/runs/${resumed}`)
  t.match(textOf(whole), /Failed, resumed and done .* Attempt 1 .* b is not ready .* Attempt 2 /)
  t.notMatch(whole, /nodemend resume|What failed/)

  const outcomes = ['Failed, resumed and done', 'Changed', 'Failed, rolled back', 'Dry run, failed']
  t.same(textsOf(await get('/runs'), 'span class="badge'), outcomes)
  t.match(
    (await terminal()).split('\n').slice(1, -1),
    outcomes.map((words) => `  ${words.toLowerCase()}`),
  )

  await t.test('the list has dates, and keeps its filter and its limit from page to page', async (t) => {
    const older = (list) => decode(/rel="next" href="\.(.*?)"/.exec(list)?.[1] ?? '')
    const first = await get('/runs?outcome=failed&limit=1')
    const second = await get(older(first))
    const third = await get(older(second))
    const date = readRun(dry).started.slice(0, 16).replace('T', ' ')
    t.match([first, second, third].map(rowsOf), [[/resumed/], [/rolled back/], [`${date} UTC`]])
    t.same([rowsOf(second).length, older(third)], [1, ''])
    t.same(
      JSON.parse(await get('/api/runs?outcome=changed')).runs.map(({ id }) => id),
      [rollback],
    )
  })

  await t.test('what else a record can say', async (t) => {
    const amend = (id, fields) => {
      const open = new OpenRun(readRun(id))
      open.update(fields)
      open.close()
    }
    amend(resumed, { resumed: undefined })
    t.match(headlineOf(await get(`/runs/${resumed}`)), 'Failed, resumed and done', 'as an earlier release stored it')
    amend(rollback, { status: 'failed' })
    t.match(headlineOf(await get(`/runs/${undone}`)), 'red: Failed, rollback not finished')
    amend(undone, { rolledBackBy: undefined, continuedBy: resumed })
    t.notMatch(await get(`/runs/${undone}`), 'nodemend resume')
    amend(dry, { command: 'doctor', playbook: { name: 'doctor', path: '', digest: '' } })
    t.match(rowsOf(await get('/runs')).at(-1), /^doctor Not finished/)
  })

  await t.test('a command that fails before it starts replaces the old report', async (t) => {
    await cli('run sight.yml --report r.html')
    t.match(textOf(read('r.html')), /^nodemend Not started .* There is no playbook `sight.yml`/)
  })
})

t.test('a printed command has whole paths, and what ansible.cfg has said', async (t) => {
  const flags = { extraVars: ['@vars.yml', 'a=b'], vaultPasswordFile: ['vault.txt'] }
  const settings = { inventory: ['/srv/hosts.ini'], login: { user: 'ops', privateKey: '/srv/key' } }
  const here = process.cwd()
  t.equal(
    repeatedFlags(flags, settings).join(' '),
    `-i /srv/hosts.ini -e @${here}/vars.yml -e a=b -u ops --private-key /srv/key --vault-password-file ${here}/vault.txt`,
  )
})
