import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { startAgent } from '../../support/agent.ts'
import { ACCOUNTS, HASH, UID } from '../../support/sample-accounts.ts'
import { scratch, snapshot } from '../../support/tree.ts'

function hostWith(t, files = {}) {
  const root = scratch(t, { '/var/lib/': '', '/usr/bin/crontab': '', ...ACCOUNTS, ...files })
  const agent = startAgent({ root })
  t.teardown(agent.close)
  const read = (path) => readFileSync(join(root, path), 'utf8')
  const edit = (path, from, to) => writeFileSync(join(root, path), read(path).replace(from, to))
  return { root, agent, read, edit }
}

t.test('a preview knows the accounts that earlier tasks would add and remove', async (t) => {
  const { agent } = hostWith(t)
  const check = (module, args) => agent.task(module, args, { check: true })
  await check('group', { name: 'ops', gid: 5000 })
  await check('user', { name: 'bob', uid: 4000, groups: 'ops' })
  t.match(await check('file', { state: 'directory', path: '~bob/x', owner: 'bob', group: 'ops' }), {
    result: { uid: 4000, gid: 5000 },
  })
  t.match(await check('stat', { path: '/home/bob/.profile' }), { result: { stat: { pw_name: 'bob', gr_name: 'bob' } } })
  await check('user', { name: 'bob', state: 'absent' })
  const { result } = await check('getent', { database: 'group' })
  t.same([result.ansible_facts.getent_group.ops, result.ansible_facts.getent_group.bob], [['x', '5000', ''], undefined])
})

t.test('a rollback goes back through changes that bear on each other', async (t) => {
  const { root, agent } = hostWith(t)
  const before = snapshot(root)
  for (const [module, args] of [
    ['group', { name: 'bob', gid: 5000 }],
    ['group', { name: 'ops' }],
    ['user', { name: 'bob', group: 'bob', groups: 'ops,sudo', create_home: false }],
    ['group', { name: 'bob', gid: 6000 }],
    ['group', { name: 'ops', state: 'absent' }],
    ['user', { name: 'bob', password: HASH, groups: 'adm', create_home: false }],
    ['user', { name: 'bob', state: 'absent' }],
  ])
    t.match(await agent.task(module, args), { result: { changed: true } })
  await agent.rollback()
  t.same(snapshot(root), before)
})

t.test('a rollback is refused only for what it would overwrite', async (t) => {
  const { agent, read, edit } = hostWith(t)
  await agent.task('user', { name: 'alice', shell: '/bin/bash' })
  edit('/etc/passwd', /Alice(.*)bash/, 'Alice B$1zsh')
  await t.rejects(agent.rollback(), { code: 'conflict', message: /the shell of user alice has been changed/ })
  edit('/etc/passwd', 'zsh', 'bash')
  await agent.rollback()
  t.match(read('/etc/passwd'), ':Alice B:/home/alice:/bin/sh\n')
})

t.test('no reply has a hash, and the journal has only the one to restore', async (t) => {
  const { agent, read } = hostWith(t)
  const reply = await agent.task('user', { name: 'alice', password: HASH.replaceAll('aa', 'bb') }, { diff: true })
  t.match(reply.changes[0].diff, { before: 'password: (set)', after: 'password: (new)' })
  t.notMatch(JSON.stringify(reply), /a{20}|b{20}/)
  t.notMatch(read(`/var/lib/nodemend/runs/${agent.run.id}/journal.jsonl`), /b{20}/)
})

t.test('bad input changes nothing', async (t) => {
  const { root, agent } = hostWith(t, { '/usr/sbin/': '' })
  const before = snapshot(root)
  const limit = { domain: '*', limit_type: 'soft', limit_item: 'core', value: 0, dest: '/etc/limits' }
  for (const [module, args, message] of [
    ['user', { name: '-r' }, /must be an account's name/],
    ['user', { name: 'alice', comment: 'a\nb' }, /must be one line/],
    ['user', { name: 'alice', password: 'x\ndaemon:y' }, /^`password` has a colon or a line end.$/],
    ['user', { name: 'bob', uid: UID }, /not unique: alice has it/],
    ['user', { name: 'daemon', state: 'absent', remove: true }, /\/usr\/sbin is not owned by daemon/],
    ['user', { name: 'alice', home: '/usr', move_home: true }, /will not move/],
    ['group', { name: 'staff', state: 'absent' }, /primary group of alice/],
    ['cron', { name: 'a', job: 'a\nb', user: 'root', cron_file: 'a' }, /several lines/],
    ['cron', { name: 'a', job: 'a', user: 'root', cron_file: '../crontab' }, /leaves \/etc\/crontab/],
    ['pam_limits', { ...limit, comment: 'a\nb' }, /must be one line/],
    ['authorized_key', { user: 'alice', key: 'ssh-rsa' }, /Line 1 of `key` is not a public key/],
  ]) {
    const reply = async () => (await agent.task(module, args)).error
    t.match((await reply().catch((error) => error))?.message, message)
  }
  t.same(snapshot(root), before)
})
