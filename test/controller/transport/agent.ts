import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { text } from 'node:stream/consumers'
import t from 'tap'
import { agentStatus, fetchRuntime, uninstallAgent } from '#controller/transport/index.ts'
import { takeLock } from '#lib/pid-lock.ts'
import { file, folder, greet, open, serve, STAND_IN, variablesFor, withTools, wrapper } from './support.ts'

t.test('the first start installs, and the next costs one exec', async (t) => {
  const server = await serve(t, { rc: `printf '\\033[1m{ noise'`, env: { NODE_OPTIONS: '--no-such-flag' } })
  const variables = { ...variablesFor(server), nodemend_runtime: wrapper() }
  variables.nodemend_dir += ` it's $odd!\\`
  const { connection, events } = await open(t, variables)
  const expected = { state: variables.nodemend_dir, uid: process.getuid(), runtime: 'node', echo: 'hello' }
  t.strictSame(await greet(connection), expected)
  t.equal(statSync(variables.nodemend_dir).mode & 0o777, 0o700)
  const finished = events.filter((event) => event.type === 'progress' && event.done === event.total)
  t.match(finished, [{ host: 'n1', text: /runtime/ }, { text: /agent/ }])
  server.execs.length = 0
  t.strictSame(await greet(connection), expected)
  t.equal(server.execs.length, 1)

  const listing = () => ['agent', 'runtime'].flatMap((part) => readdirSync(join(variables.nodemend_dir, part)))
  const before = listing()
  writeFileSync(join(variables.nodemend_dir, 'agent', before[0]), '')
  t.match(await greet(connection), expected, 'a damaged agent is replaced')

  writeFileSync(join(variables.nodemend_dir, 'agent', `${before[0]}.cache`), '')
  const bundle = file(`${readFileSync(STAND_IN)}// newer`)
  const newer = { ...variables, nodemend_runtime: wrapper('newer') }
  const both = await Promise.all([open(t, newer, { bundle }), open(t, newer, { bundle })])
  t.match(await Promise.all(both.map((one) => greet(one.connection))), [expected, expected], 'two install at once')
  t.same(
    listing().map((name) => before.includes(name)),
    [false, false],
    'the old agent, its compiled code and the old runtime are pruned',
  )

  const broken = await open(t, newer, { bundle: file('const f = (n) => (n ? f(n - 1) : missing); f(20)') })
  await t.rejects(greet(broken.connection), { code: 'agent-start', message: /missing is not defined/ })
})

t.test('nodemend_root needs no sudo and no upload of a runtime, and its links stay inside', async (t) => {
  const [root, outside] = [folder(), folder()]
  symlinkSync(outside, join(root, 'var'))
  const { connection } = await open(t, { ansible_connection: 'local', nodemend_root: root })
  t.match(await greet(connection, true), { state: '/var/lib/nodemend', root, uid: process.getuid(), echo: 'hello' })
  t.same(readdirSync(join(root, outside, 'lib/nodemend/runtime')), ['node-host'])
  t.same(readdirSync(outside), [])
})

t.test('what keeps the agent from starting is named', async (t) => {
  const crowded = dirname(file('mine'))
  const cases = [
    [{ rc: 'echo This account is not available; exit 1' }, {}, 'agent-start', /account is not available/],
    [{ rc: 'exec cat' }, { ansible_timeout: 0.25 }, 'unreachable', /within/],
    [{ rc: 'exec yes' }, {}, 'protocol', /more than 1 MiB/],
    [{}, { nodemend_dir: crowded }, 'agent-start', /holds other files/],
    [{}, { nodemend_root: join(folder(), 'absent') }, 'agent-start', /is not a folder/],
    [{}, { nodemend_runtime: '/no/such/node' }, 'agent-start', /Cannot read \/no\/such\/node/],
    [{}, { nodemend_runtime: file('#!/bin/sh\necho v18.19.0') }, 'agent-start', /does not run.*v18\.19\.0/],
    [{ env: withTools({ gzip: 'cat >/dev/null; echo torn' }) }, {}, 'agent-start', /SHA-256/],
    [{ env: withTools({ df: 'echo /dev/sda 9 9 0 100% /var' }) }, {}, 'agent-start', /\/var has 0.0 MB free/],
  ]
  for (const [options, variables, code, message] of cases) {
    const all = { ...variablesFor(await serve(t, options)), nodemend_runtime: wrapper(), ...variables }
    const { connection } = await open(t, all)
    await t.rejects(connection.startAgent({ asRoot: false }), { code, message }, String(message))
    const runtimes = join(all.nodemend_dir, 'runtime')
    t.same(existsSync(runtimes) ? readdirSync(runtimes) : [], [], 'nothing is left behind')
  }
  const local = { ansible_connection: 'local', nodemend_dir: folder() }
  const { connection } = await open(t, local, { bundle: file('console.error("boom"); process.exit(3)') })
  await t.rejects(connection.startAgent({ asRoot: false }), { code: 'agent-start', message: /status 3: boom/ })
})

t.test('a cut connection ends the agent’s output and fails commands', async (t) => {
  const server = await serve(t)
  const { connection } = await open(t, { ...variablesFor(server), nodemend_runtime: wrapper() })
  const { output } = await connection.startAgent({ asRoot: false })
  t.equal(server.pids().length, 1)
  const running = connection.exec('sleep 60')
  server.cut()
  await t.rejects(running, { code: 'unreachable' })
  t.match(await text(output), /"runtime":"node"/)
  await t.rejects(connection.exec('true'), { code: 'unreachable' })
})

t.test('exec', async (t) => {
  for (const variables of [variablesFor(await serve(t)), { ansible_connection: 'local' }]) {
    const { connection } = await open(t, variables)
    t.same(await connection.exec('cat; echo é; echo err >&2; exit 7'), { rc: 7, stdout: 'é\n', stderr: 'err\n' })
    await t.rejects(connection.exec('exec yes'), { code: 'protocol', message: /16 MiB/ })
  }
})

t.test('sudo gets the password only when it asks', async (t) => {
  const RUN = 'while [ "$1" != -- ]; do shift; done; shift; exec "$@"'
  const ASK = `echo "sudo: unable to resolve host" >&2
    [ "$2" = -S ] || { echo "sudo: a password is required" >&2; exit 1; }
    until printf "$4" >&2; read -r given; [ "$given" = "open sesame" ]; do [ -n "$given" ] || exit 1; done; ${RUN}`
  const done = { rc: 0, stdout: "it's!\n", stderr: 'err\n' }
  const cases = [
    [ASK, 'open sesame', done],
    [`echo "$@" >&2; ${RUN}`, 'open sesame', done],
    [ASK, 'wrong one', /did not accept/],
    [ASK, undefined, /needs a password/],
    ['echo "sudo: sorry, you must have a tty to run sudo" >&2; exit 1', undefined, /requiretty/],
    ['echo "ops is not in the sudoers file." >&2; exit 1', undefined, /not in the sudoers/],
  ]
  for (const [sudo, password, expected] of cases) {
    const server = await serve(t, { env: withTools({ sudo }) })
    const { connection } = await open(t, { ...variablesFor(server), ansible_become_password: password })
    const running = connection.exec(`cat; echo "it's!"\necho err >&2`, { user: 'someone-else' })
    if (expected === done) t.same(await running, done)
    else await t.rejects(running, { code: 'sudo', message: expected })
    t.notMatch(server.execs.join(), /sesame|wrong one/)
  }
})

t.test('a runtime package that fails its checksum is not kept', async (t) => {
  const { PATH } = process.env
  t.teardown(() => void (process.env.PATH = PATH))
  Object.assign(process.env, withTools({ npm: 'echo forged > "$4/bun.tgz"' }))
  await t.rejects(
    fetchRuntime('linux-arm64', () => {}),
    { code: 'agent-start', message: /pinned checksum/ },
  )
  t.same(readdirSync(join(process.env.XDG_CACHE_HOME, 'nodemend/runtimes')), [])
  await t.rejects(
    fetchRuntime('linux-amd64', () => {}),
    { code: 'usage', hint: /linux-/ },
  )
})

t.test('status and uninstall', async (t) => {
  const root = folder()
  const state = join(root, 'var/lib/nodemend')
  const { connection, target } = await open(t, { ansible_connection: 'local', nodemend_root: root })
  const status = () => agentStatus(connection, target, true)
  const uninstall = () => uninstallAgent(connection, target, true)
  const put = (path) => {
    mkdirSync(dirname(join(state, path)), { recursive: true })
    writeFileSync(join(state, path), '')
  }
  t.same([(await status()).agents, (await uninstall()).removed, readdirSync(root)], [[], [], []])
  await greet(connection, true)
  t.same((await uninstall()).kept, [])
  t.notOk(existsSync(state))

  await greet(connection, true)
  for (const path of ['etcd/copy/db', 'notes/x', 'pending.json', 'runs/a/finished', 'runs/b/journal']) put(path)
  const { lock } = takeLock(join(state, 'lock'), {})
  const runs = { finishedRuns: ['a'], unfinishedRuns: ['b'], etcdCopies: ['copy'] }
  t.match(await status(), { folder: state, agents: [/cjs$/], runtimes: [process.execPath], locked: true, ...runs })
  await t.rejects(uninstall(), { code: 'locked' })
  lock.release()
  t.same(await uninstall(), {
    folder: state,
    removed: ['agent', 'runtime', 'lock', 'runs/a'],
    kept: ['etcd', 'notes', 'pending.json', 'runs/b'],
  })
  put('runs/b/finished')
  await uninstall()
  t.same(readdirSync(state), ['etcd', 'notes'])
})
