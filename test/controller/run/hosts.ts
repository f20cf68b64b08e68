import '#bin/register.ts'
import { once } from 'node:events'
import { createServer } from 'node:net'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import t from 'tap'
import { recapLines } from '#controller/report/recap.ts'
import { renderLine } from '#controller/report/text.ts'
import { askToGoOn } from '#controller/run/executor/consent.ts'
import { callCluster } from '#controller/run/executor/control-plane-picker.ts'
import { canRetry } from '#controller/run/executor/evaluate.ts'
import { changesOf, errorsOf, project } from './support.ts'

const write = { name: 'write', copy: { dest: '/etc/x', content: 'x\n' } }

t.test('a host that sends garbage, floods or hangs fails alone', async (t) => {
  const expected = {
    garbage: /^not a message/,
    endless: /longer than/,
    chatty: /floods/,
    shapeless: /wrong shape/,
    deep: /wrong shape/,
    greedy: /not offered/,
    silent: /silent for 4 s/,
  }
  const agent = fileURLToPath(new URL('fixtures/rogue-agent.cjs', import.meta.url))
  const rogue = `#!/bin/sh\n[ "$1" = --version ] && exec echo v20.0.0\nexec '${process.execPath}' '${agent}' "$@"\n`
  const variables = (name) => ({ nodemend_runtime: '{{ dir }}/rogue', nodemend_dir: `/${name}` })
  const hosts = Object.fromEntries(Object.keys(expected).map((name) => [name, variables(name)]))
  hosts.silent.ansible_timeout = 1
  const folders = Object.fromEntries(['good', ...Object.keys(expected)].map((name) => [name, {}]))
  const { cli } = await project(t, {
    tasks: [write],
    folders,
    hosts,
    files: { rogue: { content: rogue, mode: 0o755 } },
  })
  const run = await cli('run site.yml')
  const failures = run.events.filter(({ error }) => error).map(({ host, error }) => [host, error.message])
  t.match(Object.fromEntries(failures), expected)
  t.same([run.status, changesOf(run), run.stderr], [1, ['good write'], ''])
})

t.test('confirm shows the plan and needs --yes; a lost host exits 3', async (t) => {
  const tasks = [{ confirm: { prompt: 'Go on?' }, ignore_errors: true }, write]
  const { dir, cli, read, write: put } = await project(t, { tasks, folders: { a: {} } })
  const asked = await cli('run site.yml --skip-tags untagged,all')
  t.match([asked.status, errorsOf(asked)], [4, [{ code: 'needs-yes' }]])
  t.match((await cli('run site.yml')).events.find(({ type }) => type === 'plan').steps, [
    { changes: [{ summary: 'write /etc/x' }] },
  ])
  t.same([(await cli('run site.yml --check')).status, read('a/etc/x')], [0, undefined])

  const lost = await project(t, { tasks, live: 'gone' })
  await lost.server.close()
  put({ 'more.json': lost.read('hosts.json') })
  const run = await cli(`run site.yml -i hosts.json -i ${join(dir, 'more.json')} --yes`)
  t.same([run.status, read('a/etc/x')], [3, 'x\n'])
})

t.test('only a yes is a yes', async (t) => {
  const answering = (answer) => askToGoOn('Go on?', { yes: false, ask: async () => answer })
  for (const answer of ['y', ' YES ']) await t.resolves(answering(answer))
  for (const answer of ['', 'n', 'yes, but']) await t.rejects(answering(answer), { code: 'interrupted' })
})

t.test('beyond the limit idle connections close, and a preview still sees its earlier tasks', async (t) => {
  const tasks = [
    { copy: { dest: '{{ dir }}/x', content: '{{ version }}\n' } },
    { lineinfile: { path: '{{ dir }}/x', line: '{{ item }}' }, loop: ['a', 'b'] },
  ]
  const files = { ini: '[all:vars]\nversion=2.0\n' }
  const { cli, read, server } = await project(t, { tasks, live: 'n1', files })
  const limited = 'run site.yml -i hosts.json -i ini -e nodemend_read_ahead=0 -e nodemend_max_connections=0'
  const { events } = await cli(`${limited} --check --diff`)
  t.match(events.findLast(({ type }) => type === 'item').changes, [{ diff: { before: '2.0\na\n' } }])
  t.same([server.connections, read('x')], [2, undefined], 'one connection a task, not one an item')
  await cli(`${limited} --check -e nodemend_read_ahead=9`)
  t.equal(server.connections, 3, 'what was read ahead needs no connection')
  t.same([(await cli(limited)).status, read('x')], [0, '2.0\na\nb\n'])
  t.match(errorsOf(await cli(`${limited}x`)), [{ code: 'usage' }])
})

t.test('an API that was down is asked again, unless the whole run only previews', async (t) => {
  const answerAfterOutage = async (settings) => {
    const run = {
      settings: { forks: 1, ...settings },
      inventory: { groupNames: () => [], hostNames: ['cp1'] },
      io: { interrupt: new AbortController().signal },
      hosts: new Map(),
      controlPlanes: { failureCount: new Map(), probed: new Set() },
    }
    const route = { client: { info: async () => ({ controlPlane: true }) } }
    const preview = (reply) =>
      callCluster(
        run,
        'cp1',
        true,
        () => route,
        async () => reply,
      )
    await preview({ error: { code: 'api-unreachable', message: 'refused' } })
    return preview({ result: { answered: true } })
  }
  t.same(await answerAfterOutage({ check: false }), { result: { answered: true } })
  t.match(await answerAfterOutage({ check: true }), { error: { message: /did not answer earlier/ } })
})

t.test('a repair on an empty inventory is refused', async (t) => {
  const { cli } = await project(t, { tasks: [], files: { 'empty.ini': '[workers]\n' } })
  const run = await cli('run renew-certs -i empty.ini -y')
  t.match([run.status, errorsOf(run)], [4, [{ code: 'no-hosts', message: /empty\.ini has no hosts/ }]])
})

t.test('a repair that meets an unreachable host prints the command that goes on without it', async (t) => {
  const gone = { ansible_connection: 'ssh', nodemend_root: '', ansible_host: '127.0.0.1', ansible_port: 1 }
  const { cli, dir } = await project(t, { tasks: [{ ping: {} }], folders: { a: {}, gone: {} }, hosts: { gone } })
  const advice = async (line) => (await cli(line)).events.at(-1).withoutUnreachable
  t.equal(
    await advice('run quarantine-stray-manifests -y -l a,gone -e x=1'),
    `nodemend run quarantine-stray-manifests -i ${dir}/hosts.json -e x=1 --limit 'a,gone,!gone'`,
  )
  t.has(await cli('run quarantine-stray-manifests -y -e x=1 --limit a,gone,!gone'), { status: 0 })
  t.equal(await advice('run change-node-ip -y'), undefined, 'a host that has moved must not be left out')
})

t.test('`until` does not try a programming error again', async (t) => {
  const retried = (code) => canRetry({ status: 'failed', error: { code } })
  t.same([retried('task-failed'), retried('bug')], [true, false])
})

t.test('a run with a misspelt tag is not done', async (t) => {
  const tasks = [
    { ping: {}, tags: 'always' },
    { ping: {}, tags: 'kubelet' },
  ]
  const { cli } = await project(t, { tasks, folders: { a: {} } })
  const summary = (await cli('run site.yml --tags kublet,always')).events.at(-1)
  t.match(renderLine(recapLines(summary, {}).at(-1), false), /^! No task has the tag kublet: no changes/)
})

t.test('a check waits only once for a host that gives no answer', async (t) => {
  let connections = 0
  const silent = createServer((socket) => (connections++, socket.resume()))
  t.teardown(() => silent.close())
  await once(silent.listen(0, '127.0.0.1'), 'listening')
  const gone = { ansible_connection: 'ssh', ansible_host: '127.0.0.1', ansible_port: silent.address().port }
  const tasks = [{ ping: {}, ignore_unreachable: true }, { ping: {} }]
  const { cli } = await project(t, { tasks, folders: { a: {} }, hosts: { a: { ...gone, ansible_timeout: 1 } } })
  const run = await cli('run site.yml --check')
  t.match([run.status, errorsOf(run), connections], [3, [{ message: /no answer/ }, { message: /no answer/ }], 1])
})

t.test('a preview asks the other control planes while the first is still silent', async (t) => {
  const run = {
    settings: { forks: 2, check: true },
    inventory: { groupNames: () => [], hostNames: ['cp1', 'cp2'] },
    hosts: new Map(),
    controlPlanes: { failureCount: new Map(), probed: new Set() },
  }
  const routeTo = (host) => ({ host, client: { info: async () => ({ controlPlane: host !== 'w1' }) } })
  let giveUp
  const call = async ({ host }) => {
    if (host === 'cp1') return new Promise((resolve) => (giveUp = resolve))
    giveUp({ error: { code: 'api-unreachable', message: 'silent' } })
    return { result: { host } }
  }
  t.same(await callCluster(run, 'w1', true, routeTo, call), { result: { host: 'cp2' } })
})
