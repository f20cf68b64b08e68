import { once } from 'node:events'
import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { nodemend, startNodemend } from '../../support/cli.ts'
import { scratch, writeTree } from '../../support/tree.ts'

const SITE = `
- hosts: all
  gather_facts: false
  tasks:
    - { name: Greet, copy: { dest: /etc/motd, content: "{{ word }}\\n" }, tags: greet }
    - { name: Tell, debug: { msg: "{{ api_token | default('') }}" } }
`

/** Two hosts that are folders, named in ansible.cfg's inventory. */
function project(t, files = {}) {
  const dir = scratch(t, { 'a/etc/motd': 'old\n', 'b/etc/motd': 'old\n', 'site.yml': SITE, ...files })
  const hosts = ['a', 'b'].map((host) => `${host} ansible_connection=local nodemend_root=${dir}/${host} word=new`)
  writeTree(dir, {
    'hosts.ini': `[nodes]\n${hosts.join('\n')}\n`,
    'ansible.cfg': '[defaults]\ninventory = hosts.ini\n',
  })
  const options = { cwd: dir, env: { XDG_STATE_HOME: join(dir, 'state') } }
  const cli = (line, more = {}) => nodemend(Array.isArray(line) ? line : line.split(' '), { ...options, ...more })
  return { dir, cli, options, motd: (host) => readFileSync(join(dir, host, 'etc/motd'), 'utf8') }
}

t.test('invalid input exits 4 and touches no host', async (t) => {
  const { dir, cli } = project(t, { 'typo.yml': SITE.replace('copy', 'cpoy') })
  const cases = [
    ['run typo.yml', /no module `cpoy`\n {2}at typo.yml:5:22\n {2}→ Did you mean `copy`/],
    ['run site.yml --chek=hunter22', /Unknown option '--chek'\n/],
    ['run site.yml --limit=', /empty/],
    ['run site.yml -K', /No sudo password/],
    ['exec nods -m ping', /`nodes`/],
  ]
  for (const [line, stderr] of cases) t.match(await cli(line), { status: 4, stdout: /^$/, stderr }, line)
  for (const [line, code] of [
    ['run --json', 'usage'],
    ['run typo.yml --json', 'invalid-playbook'],
  ]) {
    t.match(await cli(line), { status: 4, stderr: /^$/, events: [{ type: 'error', error: { code } }] }, line)
  }
  t.notOk(existsSync(join(dir, 'a/var')))
})

t.test('listings and help', async (t) => {
  const { cli } = project(t)
  t.has(await cli('run site.yml --list-hosts --list-tasks -l b -t greet'), {
    status: 0,
    stdout: '▸ all · 1 host\n  b\n  - Greet  [greet]\n',
  })
  t.match(JSON.parse((await cli('inventory --host a -J', { input: 'from a pipe\n' })).stdout), { word: 'new' })
  t.match(await cli('modules ansible.builtin.copy'), { status: 0, stdout: /dest +a path; required/ })
})

t.test('a run, its log, its history and its rollback', async (t) => {
  const { dir, cli, motd } = project(t, { 'run.log': { content: '', mode: 0o644 } })
  const run = await cli('run site.yml --diff -v --log-file run.log -e api_token=hunter22')
  t.match(run, { status: 0, stdout: /-old\n +\+new\n/, stderr: /"type":"summary"/ })
  t.same([motd('a'), motd('b')], ['new\n', 'new\n'])
  const log = readFileSync(join(dir, 'run.log'), 'utf8')
  t.match(log, /"type":"result"/)
  t.equal(statSync(join(dir, 'run.log')).mode & 0o777, 0o600)
  t.notMatch(run.stdout + run.stderr + log, 'hunter22')

  t.match((await cli('runs')).stdout, /site +2 .* ok +changed/)
  t.match((await cli('runs last')).stdout, /-old\n +\+new\n/)
  t.match(await cli('rollback last'), { status: 4, stderr: /--yes/ })
  t.match(await cli('rollback last --yes', { cwd: '/' }), { status: 0 })
  t.same([motd('a'), motd('b')], ['old\n', 'old\n'])

  t.match(await cli('agent uninstall -l a'), { status: 0, stdout: /a +changed +removed/ })
  const { events } = await cli('agent status --json')
  const agents = events.filter(({ type }) => type === 'result').map(({ host, result }) => [host, result.agents.length])
  t.same(Object.fromEntries(agents), { a: 0, b: 1 })
  const installs = (await cli('agent install -b --json')).events.filter(({ type }) => type === 'result')
  const installed = installs.map(({ host, status, result }) => [host, `${status} ${result.agents.length}`])
  t.same(Object.fromEntries(installed), { a: 'changed 1', b: 'ok 1' })
})

t.test('a closed pipe does not stop a run', async (t) => {
  const { options, motd } = project(t)
  const { child, ended } = startNodemend(['exec', 'a', '-m', 'copy', '-a', 'dest=/etc/motd content=piped'], options)
  child.stdout.destroy()
  t.has(await ended, { status: 0, stderr: '' })
  t.equal(motd('a'), 'piped')
})

t.test('a signal stops the run after the task in hand, and resume carries on', async (t) => {
  const gate = '- { name: Gate, stat: { path: /go }, register: go, until: go.stat.exists, retries: 999, delay: 0.05 }'
  const { dir, cli, options, motd } = project(t, { 'site.yml': SITE.replace('tasks:', `tasks:\n    ${gate}`) })
  const { child, output, ended } = startNodemend(['run', 'site.yml', '-l', 'a', '-e', 'word=later', '--json'], options)
  while (!output.stdout.includes('"retry"')) await once(child.stdout, 'data')
  child.kill('SIGTERM')
  while (!output.stderr.includes('Stopping')) await once(child.stderr, 'data')
  writeFileSync(join(dir, 'a/go'), '')
  const { status, events } = await ended
  t.match([status, events.at(-1), motd('a')], [1, { type: 'summary', resume: /resume/ }, 'old\n'])
  t.has(await cli('resume last', { cwd: '/' }), { status: 0 })
  t.same([motd('a'), motd('b')], ['later\n', 'old\n'])
})
