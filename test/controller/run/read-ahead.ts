// PLAYBOOKS=N tries more generated playbooks, and SEED picks others.
import { readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { scratch, snapshot, writeTree } from '../../support/tree.ts'
import { nodemend } from '../../support/cli.ts'
import { installAgent } from '../../support/installed-agent.ts'
import { generatePlaybook, HOSTS } from './generated-playbook.ts'

const { PLAYBOOKS = '3', SEED = '1' } = process.env
if (process.env.PLAYBOOKS) t.setTimeout(0)
const TIMES = /"(?:milliseconds|time|[acm]time|start|end|delta|inode|version|run)":(?:"[^"]*"|[\d.]+)/g

/** Hosts that share a folder, and take their turns one at a time. Each notes the requests that it gets. */
function sharedFolder(t, play) {
  const dir = scratch(t)
  const runtime = join(dir, 'node')
  const hosts = Object.fromEntries(HOSTS.map((name) => [name, { nodemend_dir: join(dir, name) }]))
  const vars = { ansible_connection: 'local', nodemend_runtime: runtime, dir: join(dir, 'shared') }
  writeTree(dir, {
    node: { content: `#!/bin/sh\ntee -a '${dir}/requests' | '${process.execPath}' "$@"\n`, mode: 0o755 },
    'hosts.json': JSON.stringify({ all: { hosts, vars } }),
    'site.yml': JSON.stringify([{ hosts: 'all', gather_facts: false, ...play }], null, 1),
    'seen.j2': '{{ inventory_hostname }} {{ fact | default("none") }}\n',
  })
  for (const name of HOSTS) installAgent(join(dir, name), runtime)
  const reset = (files = {}) => {
    rmSync(vars.dir, { recursive: true, force: true })
    writeTree(dir, { 'shared/': '' })
    writeTree(vars.dir, files)
  }
  async function run(...flags) {
    writeTree(dir, { requests: '' })
    const args = ['run', 'site.yml', '-i', 'hosts.json', '-f', '1', '--diff', '--json', ...flags]
    const { status, stdout, events } = await nodemend(args, { cwd: dir })
    const requests = readFileSync(join(dir, 'requests'), 'utf8').split('\n')
    const lines = stdout.replaceAll(events[0].run, 'RUN').replace(TIMES, '"varies":0').split('\n')
    return {
      status,
      events,
      lines,
      files: snapshot(vars.dir),
      asked: requests.filter((line) => /"method":"task"/.test(line)),
    }
  }
  reset()
  return { run, reset }
}

for (let index = 0; index < Number(PLAYBOOKS); index++) {
  t.test(`generated playbook ${SEED}.${index} gives the same events and files as in step`, async (t) => {
    const { play, files } = generatePlaybook(`${SEED}.${index}`)
    const { run, reset } = sharedFolder(t, play)
    const passes = async (...flags) => {
      reset(files)
      return [await run('--check', ...flags), await run(...flags), await run(...flags)]
    }
    const [inStep, ahead] = [await passes('-e', 'nodemend_read_ahead=0'), await passes()]
    for (const [pass, name] of ['a check', 'a run', 'a second run'].entries()) {
      t.same(ahead[pass].lines, inStep[pass].lines, `${name}: the events`)
      t.same([ahead[pass].files, ahead[pass].status], [inStep[pass].files, inStep[pass].status], `${name}: the files`)
    }
    const count = (runs) => runs.flatMap(({ asked }) => asked).length
    t.ok(count(ahead) < count(inStep), `it takes ${count(ahead)} requests in place of ${count(inStep)}`)
  })
}

const look = (name, more = {}) => ({ name: `look at ${name}`, stat: { path: `{{ dir }}/${name}` }, ...more })
const onFirst = { when: `inventory_hostname == '${HOSTS[0]}'` }
const onLast = { when: `inventory_hostname == '${HOSTS.at(-1)}'` }
const resultsOf = ({ events }, task) => events.filter((event) => event.type === 'result' && event.task === task)

t.test('tasks, blocks and loops that change nothing take one request for each host', async (t) => {
  const tasks = [
    look('a', { register: 'a' }),
    { debug: { var: 'a.stat.exists' } },
    { block: [look('{{ item }}', { loop: ['b', 'c'] })], always: [look('d')] },
    { command: 'false', when: false },
    look('e'),
  ]
  const { asked, status } = await sharedFolder(t, { tasks, post_tasks: [look('f')] }).run()
  t.same([status, asked.length], [0, HOSTS.length])
})

t.test('a check reads on through the changes that it previews, and goes on from the last that it used', async (t) => {
  const add = (line) => ({ lineinfile: { path: '{{ dir }}/x', line, create: true } })
  const tasks = [add('a'), add('b'), add('{{ 999999999 | random }}'), add('c')]
  const { run } = sharedFolder(t, { tasks: tasks.toSpliced(2, 1) })
  t.equal((await run('--check')).asked.length, HOSTS.length)
  const { events } = await sharedFolder(t, { tasks }).run('--check', '-l', HOSTS[0])
  const diffs = events.flatMap(({ changes = [] }) => changes.map(({ diff }) => diff))
  t.match(diffs.at(-1).before, /^a\nb\n\d+\n$/)
  t.equal(diffs.at(-1).before, diffs.at(-2).after, 'the line that was guessed is not there')
})

t.test('what one host read ahead is thrown away when another has an effect', async (t) => {
  const effects = {
    'a change': { copy: { dest: '{{ dir }}/x', content: '' } },
    'a command that says it changes nothing': { command: 'touch {{ dir }}/x', changed_when: false },
    'a lookup': { debug: { msg: "{{ lookup('pipe', 'touch ' ~ dir ~ '/x') }}" } },
    'a raw command': { raw: 'touch {{ dir }}/x' },
  }
  for (const [name, effect] of Object.entries(effects)) {
    const run = await sharedFolder(t, { tasks: [look('a'), { ...effect, ...onLast }, look('x')] }).run()
    t.match(
      resultsOf(run, 'look at x'),
      HOSTS.map(() => ({ result: { stat: { exists: true } } })),
      name,
    )
  }
})

t.test('a lookup runs only in its turn', async (t) => {
  const tasks = [
    look('a'),
    { stat: { path: "{{ lookup('pipe', 'echo once | tee -a ' ~ dir ~ '/log') }}" }, ...onFirst },
  ]
  t.match((await sharedFolder(t, { tasks }).run()).files['/log'], / once\n$/)
})

t.test('a host is not sent the arguments of tasks behind a gate, or of a no_log task', async (t) => {
  const secret = { lineinfile: { path: '{{ dir }}/x', line: 'unsent' } }
  const gates = [
    [{ assert: { that: false } }, secret],
    [look('b', { failed_when: true }), secret],
  ]
  for (const tasks of [...gates, [{ slurp: { src: '/missing' } }, { ...secret, no_log: true }]]) {
    const { asked, status } = await sharedFolder(t, { tasks: [look('a'), ...tasks] }).run('-l', HOSTS[0])
    t.same([status, asked.join().includes('unsent')], [1, false])
  }
})

t.test('a run that changes something at every task soon stops guessing', async (t) => {
  const tasks = Array.from({ length: 6 }, (_, index) => ({ file: { path: `{{ dir }}/${index}`, state: 'touch' } }))
  const { asked } = await sharedFolder(t, { tasks }).run('-l', HOSTS[0])
  t.same(
    asked.map((line) => JSON.parse(line).params.ahead?.length ?? 0),
    [5, 0, 0, 0, 0, 0],
  )
})

t.test("facts come with the agent's start", async (t) => {
  const tasks = [{ shell: 'env', register: 'env' }, { debug: { msg: '{{ ansible_system }} {{ env.stdout }}' } }]
  const run = await sharedFolder(t, { gather_facts: true, tasks }).run('-l', HOSTS[0])
  t.same(
    run.asked.map((line) => JSON.parse(line).params.module),
    ['shell'],
  )
  const { msg } = resultsOf(run, 'debug')[0].result
  t.match(msg, /^\w+ [^]*PATH=/)
  t.notMatch(msg, 'NODEMEND_FIRST')
})
