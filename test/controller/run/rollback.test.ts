import { rmSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { changesOf, errorsOf, project } from './support.ts'

t.jobs = 2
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
