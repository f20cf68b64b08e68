import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import { syncBuiltinESMExports } from 'node:module'
import { join } from 'node:path'
import t from 'tap'
import { handlerFor } from '#agent/journal/handlers.ts'
import { Disk } from '#agent/os/disk.ts'
import { filesOver } from '#agent/os/files.ts'
import { mountsBelow } from '#agent/os/mounts.ts'
import { startAgent } from '../../support/agent.ts'
import { nodemend } from '../../support/cli.ts'
import { scratch, snapshot, writeTree } from '../../support/tree.ts'

function host(t, files = {}) {
  const root = scratch(t, { 'var/lib/': '', 'etc/': '', ...files })
  const agent = startAgent({ root })
  const put = (dest, content, options) =>
    agent.task(
      'copy',
      { dest, force: true, offer: { type: 'file', name: '', body: agent.offer(content) } },
      { raw: true, ...options },
    )
  return { root, agent, put }
}

/** Makes a function of node:fs fail for as long as `work` takes, whenever `applies` says so. */
async function failing(name, code, applies, work) {
  const real = fs[name]
  fs[name] = (...args) => {
    if (applies(...args)) throw Object.assign(new Error(code), { code })
    return real(...args)
  }
  syncBuiltinESMExports()
  try {
    return await work()
  } finally {
    fs[name] = real
    syncBuiltinESMExports()
  }
}

t.test('a write that fails leaves the original, and no draft', async (t) => {
  const faults = [
    ['writeFileSync', 'ENOSPC', (file) => typeof file === 'number'],
    ['writeFileSync', 'ENOSPC', (file) => String(file).includes('/saved/')],
    ['fdatasyncSync', 'ENOSPC', () => true],
    ['openSync', 'EROFS', (path) => path.includes('/.nodemend-')],
    ['renameSync', 'EBUSY', (_, to) => to.endsWith('/etc/x')],
  ]
  for (const [name, code, applies] of faults) {
    const { root, put } = host(t, { 'etc/x': 'old' })
    const before = snapshot(root)
    t.match(await failing(name, code, applies, () => put('/etc/x', 'new')), {
      error: { code: 'task-failed', message: code },
    })
    t.same(snapshot(root), before, `${name} ${code}`)
  }
})

t.test('a file is dated when it is put in place, and not when its draft was written', async (t) => {
  const { root, put } = host(t, { 'etc/x': 'old' })
  const started = Date.now()
  const ageDraft = () => fs.readdirSync(`${root}/etc`).forEach((name) => fs.utimesSync(`${root}/etc/${name}`, 1, 1))
  await failing(
    'fsyncSync',
    '',
    (fd) => fs.fstatSync(fd).isFile() && ageDraft(),
    () => put('/etc/x', 'new'),
  )
  t.ok(Math.round(fs.statSync(`${root}/etc/x`).mtimeMs) >= started)
})

t.test('a rollback that stopped halfway finishes when it is run again', async (t) => {
  const { root, agent, put } = host(t, { 'etc/dir/a': 'a', 'etc/dir/b': 'b', 'etc/x': 'old' })
  const before = snapshot(root)
  await agent.task('file', { path: '/etc/dir', state: 'absent' })
  await put('/etc/x', 'new')
  await agent.close()
  const undoer = startAgent({ root })
  const rollback = () => undoer.rollback(agent.run.id)
  await t.rejects(
    failing('renameSync', 'EIO', (_, to) => to.endsWith('/dir/b'), rollback),
    /EIO/,
  )
  t.same(fs.readdirSync(join(root, 'etc/dir')), ['a'])
  t.match(await rollback(), { length: 3 })
  t.same(snapshot(root), before)
})

t.test('a damaged copy is found before anything is undone', async (t) => {
  const { root, agent, put } = host(t, { 'etc/x': 'old' })
  await put('/etc/x', 'new')
  await put('/etc/y', 'new')
  const saved = join(root, 'var/lib/nodemend/runs', agent.run.id, 'saved')
  fs.writeFileSync(join(saved, fs.readdirSync(saved)[0]), 'rot')
  await t.rejects(agent.rollback(), { code: 'irreversible' })
  t.ok(fs.existsSync(join(root, 'etc/y')))
})

t.test('a step that is asked for again does not repeat a command that timed out', async (t) => {
  const dir = scratch(t)
  const agent = startAgent({ dir })
  const ask = () => agent.task('command', { argv: ['sleep', '60'] }, { step: { key: 'same' }, timeout: 0.05 })
  t.match([await ask(), await ask()], [{ error: { code: 'timeout' } }, { error: { code: 'timeout' } }])
  const journal = fs.readFileSync(join(dir, 'state/runs', agent.run.id, 'journal.jsonl'), 'utf8')
  t.equal(journal.match(/"intent"/g).length, 1)
})

t.test('retention keeps 50 runs that changed something, 5 others and all that are unfinished', async (t) => {
  const { root, agent, put } = host(t)
  const runs = join(root, 'var/lib/nodemend/runs')
  const names = (kind, from, to) => Array.from({ length: to - from }, (_, index) => `0-${kind}-${from + index + 10}`)
  for (const kind of ['changed', 'unchanged'])
    for (const name of names(kind, 0, 60)) writeTree(runs, { [`${name}/finished`]: kind })
  writeTree(runs, { '0-broken-off/journal.jsonl': '' })
  await put('/etc/x', 'new')
  await agent.peer.request('finish', { run: agent.run })
  const kept = ['0-broken-off', ...names('changed', 11, 60), ...names('unchanged', 55, 60), agent.run.id]
  t.same(fs.readdirSync(runs).sort(), kept.sort())
})

t.test('links lead nowhere outside nodemend_root, and a preview follows those that it has planned', async (t) => {
  const outside = scratch(t, { x: 'outside' })
  const links = { absolute: { link: outside }, upward: { link: `../../../../../..${outside}` }, loop: { link: 'loop' } }
  const { root, agent, put } = host(t, { ...links, [`${outside}/x`]: 'inside', 'etc/dir/a': 'a' })
  for (const link of ['absolute', 'upward']) await put(`/${link}/x`, link)
  t.same(
    [root + outside, outside].map((dir) => fs.readFileSync(`${dir}/x`, 'utf8')),
    ['upward', 'outside'],
  )
  t.match(await put('/loop/x', ''), { error: { message: /loop/ } })

  const before = snapshot(root)
  const check = (module, args) => agent.task(module, args, { check: true })
  await check('file', { path: '/etc/dir', state: 'absent' })
  await check('file', { path: '/etc/dir', state: 'directory' })
  await check('file', { path: '/new', src: '/etc/dir', state: 'link' })
  await put('/new/b', 'b', { check: true })
  t.same(
    (await check('find', { paths: '/etc/dir' })).result.files.map(({ path }) => path),
    ['/etc/dir/b'],
  )
  t.same(snapshot(root), before)
})

t.test('mounts are read from mountinfo, deepest first', async (t) => {
  const points = ['/', '/var/lib/kubelet2', '/var/lib/kubelet', '/var/lib/kubelet/my\\040disk']
  const table = points.map((point) => `1 1 8:1 / ${point} rw - ext4 /dev/sda1 rw\n`).join('')
  const root = scratch(t, { 'proc/self/mountinfo': table, short: { link: '/var/lib/kubelet' } })
  const files = filesOver(new Disk(root), { user: '/', login: '/', of: () => undefined })
  t.same(mountsBelow(files, '/short'), ['/var/lib/kubelet/my disk', '/var/lib/kubelet'])
})

const skip = spawnSync('unshare', ['-Urm', 'true']).status !== 0 && 'this machine has no user namespaces'
t.test('a removal does not cross a bind mount from the same file system', { skip }, async (t) => {
  const dir = scratch(t, { 'root/pods/a': 'a', 'root/pods/my volume/': '', 'volume/data': 'precious' })
  const prefix = ['unshare', '-Urm', 'sh', '-c', 'mount --bind volume "root/pods/my volume" && exec "$@"', 'sh']
  const host = ['-i', 'a,', '-c', 'local', '-e', `nodemend_root=${dir}/root`]
  const args = ['exec', 'a', ...host, '-m', 'file', '-a', 'path=/pods state=absent', '--json']
  const { events } = await nodemend(args, { cwd: dir, prefix })
  t.match(
    events.find(({ error }) => error),
    { error: { code: 'mount-in-the-way', message: /my volume/ } },
  )
  t.ok(['root/pods/a', 'volume/data'].every((path) => fs.existsSync(join(dir, path))))
})

t.test('a command that empties a folder does not start while something is mounted inside', async (t) => {
  const started = []
  const machineWith = (point) => {
    const root = scratch(t, { 'proc/self/mountinfo': `1 0 8:1 / ${point} rw - ext4 /dev/sda1 rw\n` })
    const files = filesOver(new Disk(root), { user: '/', login: '/', of: () => undefined })
    return { files, run: async () => (started.push(point), { rc: 0 }) }
  }
  const reset = { kind: 'command', argv: ['kubeadm', 'reset'], empties: ['/var/lib/kubelet'] }
  await t.rejects(handlerFor(reset).apply(reset, machineWith('/var/lib/kubelet/pods/data')), {
    code: 'mount-in-the-way',
  })
  await handlerFor(reset).apply(reset, machineWith('/var/lib/kubelet'))
  t.same(started, ['/var/lib/kubelet'], 'the folder itself may be a mount point')
})

t.test('a damaged list of what is pending is named once, and stops no run', async (t) => {
  for (const content of ['', 'null', '{"format":1,"runs":7}']) {
    const { root, agent, put } = host(t, { 'var/lib/nodemend/pending.json': content })
    t.match(await put('/etc/x', 'new'), { result: { changed: true }, warnings: [/pending\.json was damaged/] })
    t.equal(fs.readFileSync(join(root, 'var/lib/nodemend/pending.json.damaged'), 'utf8'), content)
    await agent.close()
  }
})
