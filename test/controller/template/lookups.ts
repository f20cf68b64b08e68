import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { roundsOf } from '#controller/run/executor/loops.ts'
import { maskText } from '#controller/secrets/index.ts'
import { evaluate, readSecretsAhead, Scope } from '#controller/template/index.ts'

const scopeIn = (playbook_dir, ansible_check_mode = false) =>
  new Scope([{ values: { playbook_dir, ansible_check_mode }, templated: false }], { searchPath: [playbook_dir] })

t.test('a password is made once, kept private and masked', async (t) => {
  const folder = t.testdir({ old: 'from an editor\r\n', plain: 'without a salt\n' })
  const source = "lookup('password', 'new/my key length=32 chars=hexdigits')"
  const path = join(folder, 'new/my key')
  readSecretsAhead([`{{ ${source} }}`], scopeIn(folder))
  const previewed = evaluate(source, scopeIn(folder, true))
  t.match(previewed, /^[\da-f]{32}$/i)
  t.equal(maskText(previewed), '********')
  t.equal(evaluate(source, scopeIn(folder, true)), previewed)
  t.notOk(existsSync(join(folder, 'new')), 'neither a preview nor the search for secrets writes')
  t.equal(evaluate(source, scopeIn(folder)), previewed, 'the run does what its preview showed')
  t.equal(readFileSync(path, 'utf8'), `${previewed}\n`)
  t.same([statSync(path).mode & 0o777, statSync(join(folder, 'new')).mode & 0o777], [0o600, 0o700])
  t.equal(evaluate("lookup('password', 'old')", scopeIn(folder)), 'from an editor')
  t.ok(evaluate("lookup('password', '/dev/null') != lookup('password', '/dev/null')", scopeIn(folder)))

  const hashes = [true, false, false].map((check) =>
    evaluate("lookup('password', 'plain encrypt=md5_crypt')", scopeIn(folder, check)),
  )
  t.equal(new Set(hashes).size, 1)
  t.equal(readFileSync(join(folder, 'plain'), 'utf8'), `without a salt salt=${hashes[0].split('$')[2]}\n`)
  t.throws(() => evaluate("lookup('password', 'old/below')", scopeIn(folder)), /password file .* cannot be used/)
})

t.test('a program runs only when a task needs it', async (t) => {
  const folder = t.testdir()
  readSecretsAhead(["{{ lookup('pipe', 'touch ran') }}"], scopeIn(folder))
  t.notOk(existsSync(join(folder, 'ran')))
  evaluate("lookup('pipe', 'touch ran')", scopeIn(folder))
  t.ok(existsSync(join(folder, 'ran')))
  t.throws(() => evaluate("lookup('pipe', 'echo why >&2; exit 3')", scopeIn(folder)), { message: /3/, hint: 'why' })
})

/** A lookup blocks its process, so the servers need their own. The name server knows only `a.test`. */
const SERVERS = `
const web = http.createServer(({ url, headers }, response) => {
  if (url === '/moved') return response.writeHead(302, { location: '/' }).end()
  response.writeHead(url === '/' ? 200 : 404).end([headers.authorization, headers['x-note'], ''].join('\\n'))
})
const names = dgram.createSocket('udp4', (query, { port }) => {
  const found = query[13] === 97
  const question = query.subarray(12, query.indexOf(0, 12) + 5).toString('hex')
  const rest = found ? '81800001000100000000' + question + 'c00c000100010000003c00040a000007' : '81830001000000000000' + question
  names.send(Buffer.concat([query.subarray(0, 2), Buffer.from(rest, 'hex')]), port, '127.0.0.1')
})
web.listen(0, '127.0.0.1', () => names.bind(0, '127.0.0.1', () => console.log(web.address().port + ' ' + names.address().port)))`

t.test('requests', { skip: spawnSync('curl').error && 'It needs curl.' }, async (t) => {
  const servers = spawn(process.execPath, ['-e', SERVERS])
  t.teardown(() => servers.kill())
  const [web, names] = String(await once(servers.stdout, 'data')).split(/\s/)
  const ask = (source) => evaluate(source, scopeIn('/'))
  const get = (path, options = '') => ask(`q('url', 'http://127.0.0.1:${web}${path}', use_proxy=false, ${options})`)
  t.same(get('/moved', `username='a', password='b"', force_basic_auth=true, headers={'X-Note': 1}`), [
    'Basic YTpiIg==',
    '1',
  ])
  t.same(get('/', 'split_lines=false'), ['\n\n'])
  t.throws(() => get('/gone'), { hint: /404/ })
  t.throws(() => get('/', String.raw`headers={'a': 'b\noutput = c'}`), /line end/)
  t.same(ask(`q('community.dns.lookup', 'a.test', 'b.test', server='127.0.0.1:${names}')`), ['10.0.0.7'])
  t.same(
    ['a.test/A', 'b.test'].map((name) => ask(`lookup('dig', '${name}', '@127.0.0.1:${names}')`)),
    ['10.0.0.7', 'NXDOMAIN'],
  )
})

t.test('config', async (t) => {
  const folder = t.testdir({ 'ansible.cfg': '[defaults]\nroles_path = a:/b\nforks = 7\n' })
  t.intercept(process, 'env', { value: { ANSIBLE_CONFIG: folder, ANSIBLE_FORKS: '9' } })
  const names = "'DEFAULT_ROLES_PATH', 'DEFAULT_FORKS', 'DEFAULT_BECOME', 'DEFAULT_REMOTE_USER', 'NO_SUCH'"
  t.strictSame(evaluate(`q('config', ${names}, on_missing='skip')`, scopeIn('/')), [
    [join(folder, 'a'), '/b'],
    9,
    false,
    null,
  ])
  t.throws(() => evaluate(`q('config', ${names})`, scopeIn('/')), /does not know `NO_SUCH`/)
})

t.test('loops', async (t) => {
  const rounds = (loop) => roundsOf({ loop: { variable: 'item', ...loop }, keywords: {} }, scopeIn('/'))
  const items = (lookup, items) => rounds({ lookup, items }).map(({ item }) => item)
  t.strictSame(items('sequence', 'start=1 end={{ 1 + 1 }} format=w%d'), ['w1', 'w2'])
  t.strictSame(items('subelements', ['{{ [{"a": 1, "b": [2]}] }}', 'b']), [[{ a: 1 }, 2]])
  const listed = (extendedAllItems) => rounds({ items: [1], extended: true, extendedAllItems })[0].ansible_loop.allitems
  t.strictSame([undefined, '{{ false }}'].map(listed), [[1], undefined])
})
