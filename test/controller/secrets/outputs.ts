import { createHash } from 'node:crypto'
import { readdirSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { buildServer } from '#controller/server/index.ts'
import { nodemend } from '../../support/cli.ts'
import { startWebhook } from '../../support/webhook.ts'
import { errorsOf, project } from '../run/support.ts'
import { ANY_CANARY, ENV, KINDS, PROJECT } from './kinds.ts'

const HIDDEN = /^the diff is hidden, since /

/** The diff of each file's last change, or why there is none. */
function diffsOf({ events }) {
  const changes = events.flatMap((event) => (event.type === 'result' ? event.changes : []))
  return Object.fromEntries(changes.map(({ summary, diff, why }) => [summary, diff ?? why]))
}

function forgetMaskLog(dir, { events }) {
  rmSync(join(dir, 'state/nodemend/runs', events[0].run, 'masks.jsonl'))
}

t.test('no kind of secret reaches any output', async (t) => {
  const { dir, cli, read } = await project(t, PROJECT)
  const webhook = await startWebhook(t)
  const state = join(dir, 'state')
  const command = (line, env = {}) => nodemend(line.split(' '), { cwd: dir, env: { XDG_STATE_HOME: state, ...env } })
  const secrets = '--vault-password-file password -e @extra.json -e extra_token=CANARY-extra -e alias=CANARY-alias'
  const [drift, exec, inventory] = await Promise.all([
    command(`drift site.yml ${secrets} --report drift.html --metrics-file metrics --notify ${webhook.url}`, ENV),
    command(`exec n1 -m debug -a var=hostvars.n1 ${secrets} -e the_password={{alias}}`, ENV),
    command(`inventory --list --playbook-dir . --vault-password-file password`),
  ])
  const run = await command(`run site.yml ${secrets} --diff -vv --log-file log --report run.html`, ENV)
  const resume = await command(`resume last ${secrets} -e mended=1 --json`, ENV)
  const written = read('n1/etc/new')
  t.equal(written, `${KINDS.map(({ text }) => `value=${text}\n`).join('')}resumed\n`, 'the host gets each one whole')

  // From here on there is no vault password, environment, extra variable or playbook to learn from.
  rmSync(join(dir, 'site.yml'))
  const check = await cli('rollback last --check --diff')
  const shown = await command(`runs ${resume.events[0].run}`)
  const rollback = await command('rollback last --yes --diff')
  const commands = { drift, exec, inventory, run, resume, check, shown, rollback }
  t.same(
    Object.values(commands).map(({ status }) => status),
    [1, 0, 0, 1, 0, 0, 0, 0],
  )
  t.match(diffsOf(check), {
    'write /etc/old': { before: /^port=2\n(?:\*{8}\n)+$/, after: /^port=1\n(?:\*{8}\n)+$/ },
    'write /etc/new': { before: /^value=\*{8}\n.*resumed\n$/s },
    'write /etc/quiet': HIDDEN,
    'remove /etc/********.conf': { before: '********' },
    'remove ********': { before: 'plain' },
  })
  t.match(rollback.stdout, 'Undo: Set ******** now')

  process.env.XDG_STATE_HOME = state
  const server = buildServer({})
  const ids = readdirSync(join(state, 'nodemend/runs'))
  const urls = ['/', '/runs', '/metrics', '/api/watches', ...ids.flatMap((id) => [`/runs/${id}`, `/api/runs/${id}`])]
  const pages = await Promise.all(urls.map((url) => server.inject(url)))
  t.same(new Set(pages.map(({ statusCode }) => statusCode)), new Set([200]))
  const stored = readdirSync(state, { recursive: true }).map((path) => `state/${path}`)
  const files = ['log', 'metrics', 'drift.html', 'run.html', ...stored]
  const outputs = [
    ...Object.entries(commands).map(([name, { stdout, stderr }]) => [name, stdout + stderr]),
    ...files.filter((path) => statSync(join(dir, path)).isFile()).map((path) => [path, read(path)]),
    ...pages.map(({ body }, index) => [urls[index], body]),
    ['notification', JSON.stringify(webhook.posts[0])],
  ]
  const checksum = createHash('sha1').update('CANARY-camel').digest('hex')
  const leak = new RegExp(`.{0,40}(?:${ANY_CANARY.source}|'pass': 'Z9z'|${checksum}).{0,20}`, 'gi')
  t.same(
    outputs.flatMap(([name, text]) => text.match(leak)?.map((found) => `${name}: ${found}`) ?? []),
    [],
  )
})

t.test("a rollback's diff is shown as far as the run's secrets can be told", async (t) => {
  const tasks = [{ copy: { dest: '/etc/app', content: 'port={{ port }}\nkey={{ api_token | default(0) }}\n' } }]
  const given = { tasks, play: { vars: { port: 80 } }, folders: { n1: { 'etc/app': 'old\n' } } }
  const whole = { label: '/etc/app', before: 'port=80\nkey=0\n', after: 'old\n' }
  const masked = { ...whole, before: 'port=80\nkey=********\n' }
  // Release 3683eb5 stored the same files, less the mask log.
  const cases = [
    { flags: '', now: whole, fromRelease: whole },
    { flags: '', edited: true, now: whole, fromRelease: HIDDEN },
    { flags: ' -e api_token=CANARY', now: masked, fromRelease: HIDDEN },
    { flags: ' -e api_token=CANARY --diff', edited: true, now: masked, fromRelease: masked },
  ]
  for (const { flags, edited, now, fromRelease } of cases) {
    const { dir, cli, read, write } = await project(t, given)
    const run = await cli(`run site.yml${flags}`)
    t.equal(typeof diffsOf(run)['write /etc/app'], flags.endsWith('--diff') ? 'object' : 'undefined')
    if (edited) write({ 'site.yml': `${read('site.yml')}\n` })
    const undone = async () => diffsOf(await cli('rollback last --check --diff'))['write /etc/app']
    if (now !== fromRelease) t.same(await undone(), now, `run${flags}`)
    forgetMaskLog(dir, run)
    t.match(await undone(), fromRelease, `run${flags}, by the release${edited ? ', since edited' : ''}`)
  }
})

t.test('a secret stays out of streamed output, and of the refusal to undo a command', async (t) => {
  const tasks = [
    { command: 'cat {{ dir }}/token', register: 'join_token' },
    { command: 'echo {{ join_token.stdout }}' },
    { command: 'echo plain' },
  ]
  const { cli } = await project(t, { tasks, live: 'n1', files: { token: 'CANARY\nab\n' } })
  const run = await cli('run site.yml -v')
  const refused = await cli('rollback last --yes')
  t.match([run.status, errorsOf(refused)], [0, [{ code: 'irreversible', message: /run echo plain/ }]])
  t.same(
    [run, refused].flatMap(({ stdout, stderr }) => (stdout + stderr).match(/.{0,40}CANARY/g) ?? []),
    [],
  )
})
