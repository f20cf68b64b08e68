import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { describeChange } from '#agent/journal/apply.ts'
import { SPECS } from '#controller/playbook/modules.ts'
import { cluster, liveNode, NODE } from './cluster.ts'
import { changesOf, errorsOf, project } from './support.ts'

const motd = (name, content) => ({ name, copy: { dest: '/etc/motd', content } })

t.test('bytes, modes and links come back, unless someone has changed them since', async (t) => {
  const tree = {
    'etc/motd': { content: Buffer.from([0xff, 0, 13, 10]), mode: 0o640 },
    'etc/real': 'real\n',
    'etc/link': { link: '/etc/real' },
    'etc/old/deep/key': { content: 'key', mode: 0o400 },
    'etc/old/link': { link: 'nowhere' },
  }
  const tasks = [
    motd('first', 'one'),
    { lineinfile: { path: '/etc/link', line: 'more' } },
    { file: { path: '/etc/link', src: '/etc/motd', state: 'link', force: true } },
    { file: { path: '/etc/old', state: 'absent' } },
    { file: { path: '/etc/new/deep', state: 'directory' } },
    { file: { path: '/etc/real', mode: '0600' } },
    motd('last', 'two'),
  ]
  const { cli, trees, write } = await project(t, { tasks, folders: { a: tree, b: tree } })
  const before = trees()
  t.has(await cli('run site.yml'), { status: 0 })
  const after = trees()

  const check = await cli('rollback last --check')
  t.same([check.status, changesOf(check).length, trees()], [0, 14, after], '--check only shows')

  write({ 'b/etc/real': 'theirs' })
  const edited = trees()
  const refused = await cli('rollback last --yes')
  t.match([refused.status, errorsOf(refused)], [1, [{ code: 'conflict', message: /\/etc\/real has been changed/ }]])
  t.same(trees(), edited, 'a conflict on one host stops all before any undo')

  write({ 'b/etc/real': 'real\nmore\n' })
  t.has(await cli('rollback last --yes'), { status: 0 })
  t.same(trees(), before)
  const again = await cli('rollback last --yes')
  t.same([again.status, changesOf(again), trees()], [0, [], before], 'a second rollback changes nothing')
  t.match(errorsOf(await cli(`rollback ${again.events[0].run} --yes`)), [{ message: /itself a rollback/ }])
})

t.test('tasks are undone last first, one control plane at a time', async (t) => {
  const plane = { 'etc/kubernetes/manifests/kube-apiserver.yaml': '' }
  const folders = { cp1: plane, cp2: plane, w1: {}, w2: {} }
  const { cli } = await project(t, { tasks: [motd('first', 'one'), motd('second', 'two')], folders })
  await cli('run site.yml')
  const { events } = await cli('rollback last --yes')
  const rounds = events.filter(({ type }) => type === 'task').slice(1)
  const undoing = (task) => [`${task} w1,w2`, `${task} cp1`, 'wait cp1', `${task} cp2`]
  t.same(
    rounds.map(({ name, hosts }) => `${name.startsWith('Undo') ? name.slice(6) : 'wait'} ${hosts}`),
    [...undoing('second'), 'first w1,w2', 'wait cp2', ...undoing('first').slice(1), 'wait cp2', 'wait w1,w2'],
  )
})

t.test('a command or a lost journal makes a run irreversible', async (t) => {
  const tasks = [
    { copy: { dest: '{{ dir }}/file', content: 'new' } },
    { name: 'judged unchanged', command: 'true', register: 'out', changed_when: 'out.rc == 1' },
    { name: 'for good', command: 'true' },
  ]
  const { dir, cli, read } = await project(t, { tasks, live: 'n1', files: { file: 'old' } })
  await cli('run site.yml')
  const refused = await cli('rollback last --yes')
  t.match(errorsOf(refused), [{ code: 'irreversible', message: /^"for good" cannot be undone: run true$/ }])
  t.same([refused.status, read('file')], [1, 'new'])
  rmSync(join(dir, 'nodemend/runs'), { recursive: true })
  t.match(errorsOf(await cli('rollback last --yes')), [{ message: /no longer has the journal/ }])
})

/** "task hosts" for each task of a rollback after its survey. */
function courseOf({ events }) {
  const tasks = events.filter(({ type }) => type === 'task').slice(1)
  return tasks.map(({ name, hosts }) => `${name.replace(/^Restart what.*/, 'settle')} ${hosts}`)
}

function storedFile(dir, folder, name) {
  const [id] = readdirSync(join(dir, folder))
  return join(dir, folder, id, name)
}

t.test(
  'a rollback keeps the batches and their pauses; without a record of them it takes one host at a time',
  async (t) => {
    const tasks = [motd('edit', 'new'), { name: 'rest', pause: { seconds: 0 } }]
    const { dir, cli } = await project(t, { tasks, play: { serial: [1, 2] }, folders: { a: {}, b: {}, c: {} } })
    await cli('run site.yml')
    const log = storedFile(dir, 'state/nodemend/runs', 'batches.jsonl')
    const recorded = readFileSync(log)
    rmSync(log)
    const unrecorded = await cli('rollback last --check')
    t.same(courseOf(unrecorded).slice(-2), ['Undo: edit a', 'settle a'])
    t.same(
      courseOf(unrecorded)
        .map((task) => task.split(' ').at(-1))
        .sort()
        .join(''),
      'aabbcc',
    )
    t.match(unrecorded.stdout, /undone one host at a time/)
    writeFileSync(log, recorded)
    t.same(courseOf(await cli('rollback last --yes')), [
      'Undo: edit b,c',
      'settle b,c',
      'rest b',
      'Undo: edit a',
      'settle a',
      'rest a',
    ])
  },
)

t.test('a rollback drains as the run did, and a node that does not come back halts it', async (t) => {
  const node = liveNode()
  const edit = { name: 'edit', copy: { dest: '{{ dir }}/file', content: 'new' } }
  const wait = { name: 'wait', wait_for_node: { node: 'w1', timeout: 3 } }
  const tasks = [{ name: 'lock', cluster_lock: {} }, { block: [{ name: 'drain', drain: { node: 'w1' } }, edit, wait] }]
  const { cli, read, objects } = await cluster(t, tasks, { ...node, files: { file: 'old' } })
  t.has(await cli('run site.yml'), { status: 0 })

  node.isSilent = true
  const halted = await cli('rollback last --yes')
  t.match(halted.events.find(({ type }) => type === 'plan').steps, [{ module: 'drain' }, { task: 'Undo: edit' }])
  t.same(courseOf(halted), ['lock cp1', 'drain cp1', 'Undo: edit cp1', 'settle cp1', 'wait cp1'])
  t.same([halted.status, read('file'), objects[NODE].spec], [1, 'old', { unschedulable: true }])
  t.match(halted.stdout, /nodemend_rollback_without=wait_for_node/)
  t.match(errorsOf(await cli('rollback last --yes -e nodemend_rollback_without=drian')), [
    { code: 'usage', hint: /drain/ },
  ])

  node.isSilent = false
  const finished = await cli('rollback last --yes')
  t.strictSame(
    [finished.status, courseOf(finished), objects[NODE].spec],
    [0, ['lock cp1', 'drain cp1', 'wait cp1'], {}],
  )
})

t.test('a rollback does not wait for a file that it removes, or for the port of a unit that it stops', async (t) => {
  const waitFor = (name) => ({ name, wait_for: { path: `{{ dir }}/${name}` } })
  const tasks = [{ name: 'make', copy: { dest: '{{ dir }}/made', content: '' } }, waitFor('made'), waitFor('kept')]
  const { cli } = await project(t, { tasks, live: 'n1', files: { kept: '' } })
  await cli('run site.yml')
  t.strictSame(courseOf(await cli('rollback last --yes')), ['Undo: make n1', 'settle n1', 'kept n1'])

  const reports = await Promise.all(
    ['stop', 'start'].map((action) => describeChange({ kind: 'unit', action, name: 'a' })),
  )
  t.strictSame(reports.map(SPECS.get('wait_for').guard({ port: 80 }).cancelledBy), [true, false])
})

t.test('last skips runs of nothing but commands, and says so', async (t) => {
  const tasks = [{ copy: { dest: '{{ dir }}/file', content: 'new' } }]
  const look = JSON.stringify([
    { hosts: 'all', gather_facts: false, tasks: [{ shell: 'true', loop: [1] }, { ping: {} }] },
  ])
  const { cli, read } = await project(t, { tasks, live: 'n1', files: { file: 'old', 'look.yml': look } })
  for (const line of ['run site.yml', 'run look.yml', 'exec all -a true']) await cli(line)
  const { status, events } = await cli('rollback last --yes')
  t.same([status, read('file')], [0, 'old'])
  t.match(events.slice(0, 2), [
    { message: /^skipping run \S+ \(all: true\)/ },
    { message: /\(look\), which ran only commands/ },
  ])
})

t.test('a journal or a checkpoint that has lost changes is named, and nothing is undone', async (t) => {
  const tasks = [motd('first', 'one'), { copy: { dest: '/etc/issue', content: 'two' } }]
  const { dir, cli, read } = await project(t, { tasks, folders: { a: {} } })
  await cli('run site.yml')
  const journal = storedFile(dir, 'a/var/lib/nodemend/runs', 'journal.jsonl')
  const [checkpoint, log] = ['checkpoint', 'batches'].map((name) =>
    storedFile(dir, 'state/nodemend/runs', `${name}.jsonl`),
  )
  for (const [cuts, name] of [
    [[[journal, 4]], /journal.jsonl/],
    [
      [
        [journal, 0],
        [log, 0],
      ],
      /journal.jsonl/,
    ],
    [
      [
        [checkpoint, 1],
        [log, 0],
      ],
      /checkpoint.jsonl/,
    ],
  ]) {
    const whole = cuts.map(([path]) => readFileSync(path, 'utf8'))
    cuts.forEach(([path, lines], index) => writeFileSync(path, whole[index].match(/.*\n/g).slice(0, lines).join('')))
    const refused = await cli('rollback last --yes')
    t.match([refused.status, JSON.stringify(errorsOf(refused)), read('a/etc/motd')], [1, name, 'one'])
    cuts.forEach(([path], index) => writeFileSync(path, whole[index]))
  }
})
