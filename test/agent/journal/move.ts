import fs from 'node:fs'
import { syncBuiltinESMExports } from 'node:module'
import t from 'tap'
import { walk } from '#agent/os/files.ts'
import { startAgent } from '../../support/agent.ts'
import { scratch, snapshot, writeTree } from '../../support/tree.ts'

const FILES = { 'var/lib/': '', 'data/member/db': 'old', 'etc/a': 'a', 'etc/link': { link: 'a' } }
const SET_ASIDE = { kind: 'move', path: '/data', to: '/aside' }
const planners = {
  apply: ({ changes }) => ({ changes }),
  tree: ({ path }, { files }) => ({
    result: {
      tree: [...walk(files, path)].map(([at, { type }]) => (type === 'file' ? `${at}=${files.readText(at)}` : at)),
    },
  }),
}

function host(t, root = scratch(t, FILES), runId?) {
  const agent = startAgent({ root, planners, runId })
  t.teardown(agent.close)
  const apply = (changes, options?) => agent.task('apply', { changes }, options)
  const tree = async (path, options?) => (await agent.task('tree', { path }, options)).result.tree
  return { root, agent, apply, tree, before: snapshot(root) }
}

t.test('a move is previewed, applied once and rolled back', async (t) => {
  for (const path of ['/data', '/etc/a', '/etc/link']) {
    const { root, agent, apply, tree, before } = host(t)
    const changes = [{ kind: 'move', path, to: '/aside' }]
    const wanted = (await tree(path)).map((line) => line.replace(path, '/aside'))
    for (const check of [true, false]) {
      t.same(snapshot(root), before)
      t.match(await apply(changes, { check }), {
        changes: [{ summary: `move ${path} to /aside`, irreversible: undefined }],
      })
      t.same((await apply(changes, { check })).error, undefined, 'twice is harmless')
      t.same([await tree(path, { check }), await tree('/aside', { check })], [[], wanted])
    }
    await agent.rollback()
    t.same(snapshot(root), before)
    t.same(await agent.rollback(), [])
  }
})

t.test('changes inside a folder before and after its move are previewed and rolled back', async (t) => {
  const write = (path, content) => ({ kind: 'write', path, content })
  const edited = [write('/data/member/db', 'new'), write('/data/added', 'added'), SET_ASIDE]
  const plans = [
    [...edited, write('/aside/member/db', 'newer'), { kind: 'mkdir', path: '/data' }, write('/data/added', 'other')],
    [
      ...edited,
      { kind: 'move', path: '/etc', to: '/data' },
      { kind: 'move', path: '/aside/member', to: '/data/member' },
    ],
    [...edited, { kind: 'remove', path: '/aside' }],
  ]
  for (const changes of plans) {
    const { root, agent, apply, tree, before } = host(t)
    const outcome = async (check) => {
      for (const change of changes) t.same((await apply([change], { check })).error, undefined)
      return [await tree('/data', { check }), await tree('/aside', { check })]
    }
    t.same(await outcome(true), await outcome(false))
    await agent.rollback()
    t.same(snapshot(root), before)
  }
})

t.test('a move that would replace something, or leads nowhere, is refused in a preview too', async (t) => {
  const { root, apply, before } = host(t)
  const refused = [
    ['/etc/link', '/etc/a', /\/etc\/a already exists/],
    ['/data', '/var/lib', /already exists/],
    ['/data', '/data/member/inside', /into itself/],
    ['/data', '/none/aside', /no folder/],
    ['/none', '/aside', /neither/],
  ]
  for (const [path, to, message] of refused)
    for (const check of [true, false])
      t.match(await apply([{ kind: 'move', path, to }], { check }), { error: { message } })
  t.same(snapshot(root), before)
})

const [ownDevice, otherDevice] = [scratch(t), '/dev/shm'].map(
  (path) => fs.statSync(path, { throwIfNoEntry: false })?.dev,
)
const skip = [ownDevice, undefined].includes(otherDevice) && 'this machine has no /dev/shm of its own'
t.test('a move to another mount is refused', { skip }, async (t) => {
  const [dir, other] = [scratch(t, { file: '' }), fs.mkdtempSync('/dev/shm/nodemend-')]
  t.teardown(() => fs.rmSync(other, { recursive: true }))
  const agent = startAgent({ dir, planners })
  t.teardown(agent.close)
  const reply = await agent.task('apply', { changes: [{ kind: 'move', path: `${dir}/file`, to: `${other}/file` }] })
  t.match(reply, { error: { code: 'mount-in-the-way', message: /different mounts/ } })
})

t.test('a rollback undoes nothing if something else has taken either place', async (t) => {
  const intrusions = [
    (root) => writeTree(root, { 'data/': '' }),
    (root) => writeTree(root, { data: 'a file' }),
    (root) => (fs.renameSync(`${root}/aside`, `${root}/away`), writeTree(root, { 'aside/member/db': 'other' })),
    (root) => fs.rmSync(`${root}/aside`, { recursive: true }),
  ]
  for (const intrude of intrusions) {
    const { root, agent, apply } = host(t)
    await apply([SET_ASIDE, { kind: 'write', path: '/etc/later', content: '' }])
    intrude(root)
    const intruded = snapshot(root)
    await t.rejects(agent.rollback(), { message: /\/data|\/aside/ })
    t.same(snapshot(root), intruded)
  }
})

t.test('a temporary move ends with its block', async (t) => {
  const { root, agent, apply, before } = host(t)
  await apply([{ ...SET_ASIDE, temporary: true }])
  await agent.peer.request('release', { run: agent.run, block: 'play' })
  t.same(snapshot(root), before)
})

/** Lets so many writes, syncs and renames pass. All after them fail, so the disk is left as by a kill. True if any did. */
async function killedAfter(calls, work) {
  const names = ['writeSync', 'fdatasyncSync', 'fsyncSync', 'renameSync']
  const real = Object.fromEntries(names.map((name) => [name, fs[name]]))
  for (const name of names) {
    fs[name] = (...args) => {
      if (--calls < 0) throw Object.assign(new Error('killed'), { code: 'EIO' })
      return real[name](...args)
    }
  }
  syncBuiltinESMExports()
  await work().catch(() => {})
  Object.assign(fs, real)
  syncBuiltinESMExports()
  return calls < 0
}

t.test('killed at any point, a move can be resumed or rolled back, and so can its rollback', async (t) => {
  const step = { key: 'the same' }
  for (const then of ['resume', 'roll back', 'kill the rollback']) {
    let calls = 0
    for (let wasKilled = true; wasKilled; calls++) {
      const { root, agent, apply, before } = host(t)
      if (then === 'kill the rollback') await apply([SET_ASIDE])
      wasKilled = await killedAfter(calls, () =>
        then === 'kill the rollback' ? agent.rollback() : apply([SET_ASIDE], { step }),
      )
      await agent.close()
      const next = host(t, root, agent.run.id)
      if (then === 'resume') {
        await next.apply([SET_ASIDE], { step })
        t.same([await next.tree('/data'), await next.tree('/aside/member/db')], [[], ['/aside/member/db=old']])
      }
      await next.agent.rollback()
      t.same(snapshot(root), before, `${then}, after ${calls} calls`)
    }
    t.ok(calls > 3, 'the kills were felt')
  }
})
