import { once } from 'node:events'
import * as fs from 'node:fs'
import * as http from 'node:http'
import * as https from 'node:https'
import { connect } from 'node:net'
import t from 'tap'
import { Scope } from '#controller/template/index.ts'
import { withMarks } from '#modules/builtin/files/marks.ts'
import { parseArgs } from '#protocol/spec.ts'
import { startAgent } from '../../support/agent.ts'
import { actions, SPECS } from '../../support/modules.ts'
import { issue } from '../../support/sample-pki.ts'
import { scratch, snapshot } from '../../support/tree.ts'

// What these modules share with Ansible's is tested in test/ansible/.

function rooted(t, files = {}) {
  const root = scratch(t, { '/var/lib/': '', ...files })
  const agent = startAgent({ root })
  t.teardown(agent.close)
  return { root, agent }
}

function live(t, files) {
  const dir = scratch(t, files)
  const agent = startAgent({ dir })
  t.teardown(agent.close)
  return { dir, agent }
}

function act(agent, module, args, context = {}) {
  const call = ({ name }, given, options) => agent.task(name, given, { raw: true, ...options })
  const defaults = { host: 'w1', scope: new Scope([]), call, offer: agent.offer }
  return actions[module](parseArgs(SPECS.get(module), args), { ...defaults, ...context })
}

async function listen(t, server) {
  await once(server.listen(0, '127.0.0.1'), 'listening')
  t.teardown(() => server.close().closeAllConnections())
  return `127.0.0.1:${server.address().port}`
}

/** Each entry is a name, a type flag and a link target. */
function tarOf(...entries) {
  const blocks = entries.map(([name, flag = '0', target = '']) => {
    const header = Buffer.alloc(512)
    for (const [at, text] of [
      [0, name],
      [100, '755'],
      [148, ' '.repeat(8)],
      [156, flag],
      [157, target],
    ])
      header.write(text, at)
    header.write(`${header.reduce((sum, byte) => sum + byte).toString(8)}\0`, 148)
    return header
  })
  return Buffer.concat(blocks)
}

t.test('an unchanged copy is one call, and its body is never asked for', async (t) => {
  const { agent } = rooted(t, { '/a': 'same' })
  const elsewhere = rooted(t).agent
  const call = t.captureFn(({ name }, given) => agent.task(name, given, { raw: true }))
  t.match(await act(agent, 'copy', { content: 'same', dest: '/a' }, { call, offer: elsewhere.offer }), {
    result: { changed: false },
    error: undefined,
  })
  t.equal(call.calls.length, 1)
})

t.test('a backup never lands where kubelet or the runtime would load it', async (t) => {
  const { root, agent } = rooted(t, {
    '/etc/kubernetes/manifests/etcd.yaml': 'old\n',
    '/etc/cni/net.d': { link: '/srv/cni' },
    '/srv/cni/10.conf': 'old\n',
  })
  for (const [folder, name] of [
    ['/etc/kubernetes/manifests', 'etcd.yaml'],
    ['/etc/cni/net.d', '10.conf'],
  ]) {
    const { result } = await agent.task('replace', { path: `${folder}/${name}`, regexp: 'old', backup: true })
    t.match(result.backup_file, /^\/var\/lib\/nodemend\/backups\//)
    t.equal(fs.readFileSync(root + result.backup_file, 'utf8'), 'old\n')
  }
  t.same(fs.readdirSync(`${root}/etc/kubernetes/manifests`), ['etcd.yaml'])
  t.same(fs.readdirSync(`${root}/srv/cni`), ['10.conf'])
})

t.test('a refused task changes nothing', async (t) => {
  const { root, agent } = rooted(t, {
    '/f': 'a\n',
    '/outside/f': 'a\n',
    '/dest/out': { link: '../outside' },
    '/dest/dangling': { link: 'planted' },
    '/src/sub/f': 'a\n',
    '/src/bound/f': 'a\n',
    '/proc/self/mountinfo': '9 1 8:1 /x /src/bound rw - ext4 /dev/sda1 rw\n',
    '/up.tar': tarOf(['fine'], ['a/../../outside/f']),
    '/own-link.tar': tarOf(['l', '2', '/outside'], ['l/f']),
    '/old-link.tar': tarOf(['out/f']),
    '/two-links.tar': tarOf(['planted', '2', '/outside'], ['dangling/f']),
    '/hard.tar': tarOf(['h', '1', '/outside/f']),
    '/device.tar': tarOf(['null', '3']),
  })
  const unpack = (src, more) => ['unarchive', { src, dest: '/dest', remote_src: true, ...more }]
  const before = snapshot(root)
  for (const [module, args, message] of [
    [...unpack('/up.tar'), /would leave the destination/],
    [...unpack('/own-link.tar'), /below l, which is not a folder/],
    [...unpack('/old-link.tar'), /leads out of \/dest/],
    [...unpack('/two-links.tar'), /of another type/],
    [...unpack('/hard.tar'), /hard link to what is not unpacked/],
    [...unpack('/device.tar'), /is a device/],
    [...unpack('/f', { extra_opts: ['--to-command=sh'] }), /cannot take --to-command/],
    [...unpack('/old-link.tar', { extra_opts: ['--transform=s/out/../'] }), /would leave the destination/],
    ['copy', { src: '/src', dest: '/dest', remote_src: true }, /cross the mount point \/src\/bound/],
    ['copy', { src: '/f', dest: '/g', remote_src: true, checksum: '00' }, /has the checksum/],
    ['file', { path: '/f', owner: 'nobody-at-all' }, /no user nobody-at-all/],
    ['file', { path: '/f', src: '/f', state: 'link', force: true }, /point to itself/],
    ['file', { path: '/f', mode: 'preserve' }, /only for what is copied/],
    ['lineinfile', { path: '/f', line: 'b', validate: 'true' }, /has no `%s`/],
    ['blockinfile', { path: '/f', block: 'b', marker: '# mine' }, /add the block again/],
    ['get_url', { url: 'ftp://127.0.0.1/f', dest: '/g' }, /not supported/],
  ]) {
    t.match((await agent.task(module, args)).error?.message, message)
  }
  t.same(snapshot(root), before)
})

t.test('an archive is unpacked inside dest, also with absolute names or with the help of a program', async (t) => {
  const { dir, agent } = live(t, {
    'abs.tar': tarOf(['/a/f']),
    'dest/': '',
    'any.xz': Buffer.from('fd377a585a00', 'hex'),
  })
  const unpack = (src, options) =>
    agent.task('unarchive', { src: `${dir}/${src}`, dest: `${dir}/dest`, remote_src: true }, options)
  await unpack('abs.tar')
  t.same(fs.readdirSync(`${dir}/dest/a`), ['f'])

  const tools = scratch(t, {
    'b.tar': tarOf(['b']),
    xz: { content: '#!/bin/sh\n/bin/cat "${0%/*}/b.tar"', mode: 0o755 },
  })
  t.match((await unpack('any.xz', { environment: { PATH: dir } })).error.message, /xz, which the host does not have/)
  await unpack('any.xz', { environment: { PATH: tools } })
  t.same(fs.readdirSync(`${dir}/dest`), ['a', 'b'])
})

t.test('loops of links end', async (t) => {
  const { agent } = rooted(t, { '/a/f': '', '/a/back': { link: '/a' } })
  t.equal((await agent.task('find', { paths: '/a', recurse: true, follow: true })).result.matched, 1)
  t.equal((await agent.task('file', { path: '/a', recurse: true, mode: '0701' })).changes.length, 2)
  t.match(await agent.task('copy', { src: '/a', dest: '/b', remote_src: true, local_follow: true }), {
    error: undefined,
  })
})

t.test('flags and labels are set only where they differ, in an order that an immutable file allows', async (t) => {
  const said = {
    lsattr: '----i--A------e------- /f\n',
    stat: 'system_u:object_r:tmp_t:s0:c1\n',
    matchpathcon: 'system_u:object_r:etc_t:s0\n',
  }
  const plan = async (marks, changes = [], enforce = {}) => {
    const files = { stat: () => enforce, lstat: () => ({ type: 'file', stats: {} }) }
    const host = { live: true, files, query: ([program]) => ({ rc: 0, stdout: said[program] }) }
    const planned = await withMarks(host, marks, ['/f'], changes)
    return planned.map(({ kind, argv, undo }) => (argv ? `${argv.join(' ')}, ${undo.argv.join(' ')}` : kind))
  }
  const write = [{ kind: 'write', path: '/f' }]
  t.same(await plan({ attributes: '+i', setype: 'tmp_t', selevel: 's0:c1' }), [])
  t.same(await plan({ attributes: '-ad' }), [])
  t.same(await plan({ attributes: 'A' }, write), ['chattr -i /f, chattr +i /f', 'write', 'chattr +A /f, chattr -A /f'])
  t.same(await plan({ setype: '_default', seuser: 'system_u' }, write), [
    'write',
    'chcon --no-dereference --type=etc_t -- /f, chcon --no-dereference -- system_u:object_r:tmp_t:s0:c1 /f',
  ])
  t.same(await plan({ setype: 'etc_t' }, [], null), [], 'without SELinux')
})

t.test('uri speaks through a Unix socket', async (t) => {
  const { dir, agent } = live(t)
  const server = http.createServer((request, response) => response.end(request.headers.host + request.url))
  await once(server.listen(`${dir}/s`), 'listening')
  t.teardown(() => server.close())
  const { result } = await agent.task('uri', {
    url: 'http://web.localhost/a',
    unix_socket: `${dir}/s`,
    return_content: true,
  })
  t.equal(result.content, 'web.localhost/a')
})

t.test('fetch', async (t) => {
  const big = Buffer.alloc(9 * 2 ** 20, 'nodemend!')
  const { agent } = rooted(t, { '/etc/key': { content: big, mode: 0o600 } })
  const dest = scratch(t)
  await t.rejects(act(agent, 'fetch', { src: '/etc/../../../etc/key', dest }), /could lead out/)
  await t.rejects(act(agent, 'fetch', { src: '/etc/key', dest }, { host: '..' }), /could lead out/)
  await t.rejects(act(agent, 'fetch', { src: '/etc/..', dest: `${dest}/`, flat: true }), /could lead out/)
  t.same(fs.readdirSync(dest), [])
  await act(agent, 'fetch', { src: '/etc/key', dest })
  t.ok(fs.readFileSync(`${dest}/w1/etc/key`).equals(big), 'a large file arrives in pieces')
  t.equal(fs.statSync(`${dest}/w1/etc/key`).mode & 0o777, 0o600, 'a private file stays private')
})

t.test('a POST is a change: not previewed, not undone, and journalled without its secrets', async (t) => {
  const { dir, agent } = live(t)
  const handler = t.captureFn((_, response) => response.setHeader('Ansible-Facts', 'x').setHeader('Failed', '1').end())
  const url = `http://${await listen(t, http.createServer(handler))}/hook`
  const args = { url, method: 'POST', body: 'hush-body', headers: { Authorization: 'hush-token' } }
  t.match((await agent.task('uri', args, { check: true })).changes, [{ kind: 'http', irreversible: true }])
  t.equal(handler.calls.length, 0)
  const { result } = await agent.task('uri', args)
  t.match(result, { changed: true, status: 200, ansible_facts: undefined, failed: undefined })
  t.equal(handler.calls.length, 1)
  const download = await agent.task('get_url', { url: url.replace('//', '//me:hush-password@'), dest: `${dir}/got` })
  t.match(download.result, { changed: true, url })
  t.notMatch(fs.readFileSync(`${dir}/state/runs/${agent.run.id}/journal.jsonl`, 'utf8'), /hush/)
  await t.rejects(agent.rollback(), { code: 'irreversible' })
})

t.test('redirects, silence and broken downloads', async (t) => {
  const { dir, agent } = live(t)
  const other = await listen(
    t,
    http.createServer((request, response) => response.end(request.headers.authorization ?? 'none')),
  )
  const routes = {
    '/away': (response) => response.writeHead(302, { location: `http://${other}/` }).end(),
    '/loop': (response) => response.writeHead(302, { location: '/loop' }).end(),
    '/cut': (response) => response.writeHead(200, { 'content-length': 9 }).write('a', () => response.destroy()),
    '/stall': (response) => response.writeHead(200).write('a'),
    '/silent': () => {},
  }
  const base = `http://${await listen(
    t,
    http.createServer((request, response) => routes[request.url](response)),
  )}`
  const login = { user: 'me', password: 'secret', force_basic_auth: true, return_content: true }
  t.equal((await agent.task('uri', { url: `${base}/away`, ...login })).result.content, 'none')
  for (const path of ['/loop', '/cut', '/stall', '/silent']) {
    const { result } = await agent.task('get_url', { url: base + path, dest: `${dir}/got`, timeout: 0.2 })
    t.match(result, { failed: true, status_code: -1 }, path)
  }
  t.notOk(fs.existsSync(`${dir}/got`))
})

t.test('TLS, directly and through a proxy', async (t) => {
  const ca = issue({ name: 'ca' })
  const { cert, key } = issue({ name: 'web', usages: ['server'], sans: ['127.0.0.1', 'web.localhost'] }, ca)
  const { dir, agent } = live(t, { 'ca.pem': ca.cert })
  const secure = await listen(
    t,
    https.createServer({ cert, key, maxVersion: 'TLSv1.2' }, (_, response) => response.end('secure')),
  )
  const proxy = http.createServer((request, response) =>
    response.end(`${request.url} ${request.headers['proxy-authorization']}`),
  )
  proxy.on('connect', (_, client) => {
    client.write('HTTP/1.1 200 OK\r\n\r\n')
    client
      .on('error', () => {})
      .pipe(connect(secure.split(':')[1], '127.0.0.1').on('error', () => {}))
      .pipe(client)
  })
  const through = `http://me:pw@${await listen(t, proxy)}`
  const environment = { HTTP_PROXY: through, HTTPS_PROXY: through, NO_PROXY: 'none' }
  const get = async (url, args) =>
    (await agent.task('uri', { url, return_content: true, ...args }, { environment })).result
  const trusted = { ca_path: `${dir}/ca.pem` }
  t.match(await get(`https://${secure}/`), { failed: true, msg: /certificate/ })
  t.match(await get(`https://${secure}/`, { validate_certs: false }), { content: 'secure' })
  t.match(await get(`https://${secure}/`, trusted), { content: 'secure' })
  t.match(await get(`https://${secure}/`, { ...trusted, ciphers: ['PSK-AES128-CBC-SHA'] }), { failed: true })
  t.match(await get('https://web.localhost/', trusted), { content: 'secure' })
  t.match(await get('https://other.localhost/', trusted), { failed: true, msg: /altnames/ })
  t.match(await get('http://web.localhost/a?b'), { content: `http://web.localhost/a?b Basic ${btoa('me:pw')}` })
})
