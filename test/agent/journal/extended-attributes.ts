import { execSync, spawnSync } from 'node:child_process'
import fs from 'node:fs'
import t from 'tap'
import { startAgent } from '../../support/agent.ts'
import { scratch } from '../../support/tree.ts'

const isRoot = process.getuid() === 0
const probe = 'touch a && setfacl -m u:1:r a && setfattr -n user.a -v a a && cp --attributes-only a b'
const skip =
  spawnSync('sh', ['-c', probe], { cwd: scratch(t) }).status !== 0 &&
  'it needs the packages acl and attr, GNU cp, and a file system with both'
/** cap_net_bind_service=ep */
const CAPABILITY = '0sAQAAAgAEAAAAAAAAAAAAAAAAAAA='

function host(t) {
  const dir = scratch(t, {
    'etc/dir/file': { content: 'old', mode: 0o640 },
    'etc/dir/plain': 'plain',
    'etc/dir/sub/': '',
  })
  const sh = (script) => execSync(script, { cwd: `${dir}/etc`, encoding: 'utf8' })
  sh('setfacl -m u:1:rw dir/file && setfacl -dm u:2:rx dir && setfattr -n user.note -v kept dir/file dir/sub')
  if (isRoot) sh(`setfattr -n security.capability -v ${CAPABILITY} dir/file`)
  const agent = startAgent({ dir })
  t.teardown(agent.close)
  const file = `${dir}/etc/dir/file`
  const attributes = () => sh('find . | sort | xargs getfattr -d -m -; find . | sort | xargs getfacl -n')
  const write = (args, options?) => agent.task('lineinfile', { path: file, line: 'new', ...args }, options)
  return { dir, file, agent, sh, attributes, write, before: attributes() }
}

t.test('a write keeps the ACL and the extended attributes, and adds none from its folder', { skip }, async (t) => {
  const { dir, agent, attributes, write, before } = host(t)
  for (const path of ['file', 'plain']) t.ok((await write({ path: `${dir}/etc/dir/${path}` })).result.changed)
  t.equal(attributes(), before)
  await agent.rollback()
  t.equal(attributes(), before)
})

t.test("the task's mode and owner win, and the mode sets the ACL's mask", { skip }, async (t) => {
  const { file, agent, sh, attributes, write, before } = host(t)
  await write({ mode: '0640', ...(isRoot && { owner: '1' }) })
  t.equal(fs.statSync(file).mode & 0o7777, 0o640)
  t.match(sh('getfacl -n dir/file'), /user:1:rw-\s+#effective:r--\ngroup::r--\nmask::r--/)
  t.match(attributes(), isRoot ? CAPABILITY : 'user.note="kept"')
  await agent.rollback()
  t.equal(attributes(), before)
})

t.test('a rollback restores those of what was removed, or replaced by a link', { skip }, async (t) => {
  const { dir, file, agent, attributes, before } = host(t)
  await agent.task('file', { path: file, state: 'link', src: 'plain', force: true })
  await agent.task('file', { path: `${dir}/etc/dir`, state: 'absent' })
  t.same(fs.readdirSync(`${dir}/etc`), [])
  await agent.rollback()
  t.equal(attributes(), before)
  t.equal(fs.readFileSync(file, 'utf8'), 'old')
})

t.test(
  'a task that runs as another user keeps and restores them too',
  { skip: skip || (!isRoot && 'it needs root') },
  async (t) => {
    const { dir, agent, sh, attributes, write } = host(t)
    sh('chmod 755 .. && chown -R nobody: .')
    const before = attributes()
    await write({}, { user: 'nobody' })
    t.equal(attributes(), before)
    await agent.task('file', { path: `${dir}/etc/dir`, state: 'absent' }, { user: 'nobody' })
    await agent.rollback()
    t.equal(attributes(), before)
  },
)

/** Puts a script in front of cp. It is given the real one. */
function wrapCp(t, script) {
  const real = execSync('command -v cp', { encoding: 'utf8' }).trim()
  const dir = scratch(t, { cp: { content: `#!/bin/sh\n${script(real)}\n`, mode: 0o755 } })
  const { PATH } = process.env
  process.env.PATH = `${dir}:${PATH}`
  t.teardown(() => (process.env.PATH = PATH))
}

t.test('new content is never as open as the old file, and an unchanged file starts no cp', { skip }, async (t) => {
  const { dir, write } = host(t)
  wrapCp(t, (cp) => `${cp} "$@"; stat -Lc '%s %a' /proc/$$/fd/1 | tee -a ${dir}/log >&2`)
  for (const changed of [true, false]) t.match(await write({ mode: '0600' }), { result: { changed } })
  t.equal(fs.readFileSync(`${dir}/log`, 'utf8'), '0 660\n8 600\n')
})

t.test('what cp cannot keep is a warning, and the write goes on', { skip }, async (t) => {
  const { file, write } = host(t)
  wrapCp(t, (cp) => `[ "$1" = --help ] && exec ${cp} --help; echo 'cp: not permitted' >&2; exit 1`)
  const notices = []
  await write({}, { notify: (notice) => notices.push(notice) })
  t.match(notices, [{ type: 'warning', text: /dir\/file could not be kept: cp: not permitted/ }])
  t.equal(fs.readFileSync(file, 'utf8'), 'old\nnew\n')
})
