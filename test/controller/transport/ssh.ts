import { createHmac } from 'node:crypto'
import { once } from 'node:events'
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { join } from 'node:path'
import ssh2 from 'ssh2'
import t from 'tap'
import { maskText } from '#controller/secrets/index.ts'
import { resolveEndpoint } from '#controller/transport/config/endpoint.ts'
import { resolveTarget } from '#controller/transport/index.ts'
import { connectAnywhere } from '#controller/transport/other-addresses.ts'
import { sha256 } from '#lib/data.ts'
import { makeKey } from '../../support/ssh-server.ts'
import { file, folder, home, keyFile, open, serve, variablesFor } from './support.ts'

const targetOf = (variables, defaults = {}) =>
  resolveTarget('n1', (name) => variables[name], { pinScope: '', ...defaults })
const at = (address, server, key = server.hostKey) => `[${address}]:${server.port} ${key.publicKey}\n`
const works = async (t, opening, what) =>
  t.equal((await (await opening).connection.exec('echo hi')).stdout, 'hi\n', what)

function hashed(line) {
  const [name, ...key] = line.split(' ')
  const salt = Buffer.from(sha256(line).slice(0, 20))
  return `|1|${salt.toString('base64')}|${createHmac('sha1', salt).update(name).digest('base64')} ${key.join(' ')}`
}

t.test('variables', async (t) => {
  const old = {
    ansible_ssh_host: '[fd00::1]',
    ansible_ssh_port: '2222',
    ansible_ssh_pass: 'hunter22',
    ansible_sudo_pass: 123456,
  }
  const target = targetOf(
    { ...old, ansible_ssh_extra_args: '-F none -Cp 99 -lother' },
    { user: 'ops', password: 'outranked' },
  )
  t.match(resolveEndpoint(target), { address: 'fd00::1', port: 2222, user: 'ops' })
  t.equal(maskText(`${target.password} ${target.becomePassword}`), '******** ********')
  t.equal(targetOf({ previous_ip: '10.0.0.1' }).key, targetOf({}).key)
  t.not(targetOf({ nodemend_root: '/a' }).key, targetOf({}).key)
  t.match(targetOf({ ansible_ssh_common_args: '-o Tunnel=no' }, { connection: 'openssh' }).options, [['tunnel', 'no']])

  const bad = {
    ansible_port: [0, 'ssh', [22]],
    ansible_host: ['-oProxyCommand=x', 'a b', '$(id)'],
    ansible_user: ['a;b'],
    ansible_connection: ['winrm'],
    ansible_timeout: ['soon'],
    ansible_become_method: ['su -'],
    ansible_become_flags: ['-i'],
    ansible_ssh_common_args: ['-o ProxyJmp=x', '-o Port', '-o StrictHostKeyChecking=maybe', '-tt', `-o 'User=x`, '-i'],
    nodemend_root: ['relative', '/a\nb'],
    nodemend_dir: ['/', '/a/..'],
    previous_ip: ['10.0.0.300'],
  }
  for (const [name, values] of Object.entries(bad)) {
    const expected = { code: 'invalid-inventory', message: new RegExp(`^${name} of n1: `), hint: String }
    for (const value of values)
      t.throws(() => targetOf({ [name]: value }), expected, `${name}=${JSON.stringify(value)}`)
  }
})

t.test('ssh_config', async (t) => {
  mkdirSync(join(home, '.ssh/conf.d'), { recursive: true })
  writeFileSync(join(home, '.ssh/conf.d/a'), '\uFEFFHost n? !n2\r\n  HostName %h.example # note\r\n  Port=2200\r\n')
  const config = file(`Include conf.d/*
    Match host *.example !user root
      IdentityFile "~/my keys/%r"
    Host n1
      ProxyJump a,me@[fd00::2]:23
    Match originalhost n3 exec true
      Port 1
    Host loop
      ProxyJump loop
    Host *
      User ops
      Port 22
      ProxyCommand nc "%h" %p`)
  const endpointOf = (host, path = config) =>
    resolveEndpoint(targetOf({ ansible_host: host, ansible_user: 'me', ansible_ssh_args: `-F ${path}` }))
  const first = endpointOf('n1')
  t.match(first, { address: 'n1.example', port: 2200, user: 'me', proxyCommand: undefined, needsOpenSsh: undefined })
  t.match(first.jump, { address: 'fd00::2', port: 23, user: 'me', jump: { address: 'a', user: 'ops' } })
  t.same(first.paths('identityfile'), [join(home, 'my keys/me')])
  t.match(endpointOf('n2'), { address: 'n2', proxyCommand: { command: 'nc "n2" 22' } })
  t.equal(endpointOf('n3').needsOpenSsh, 'Match')
  t.throws(() => endpointOf('loop'), { message: /circle/ })
  t.throws(() => endpointOf('n1', file('\nPort many')), { code: 'invalid-inventory', place: { line: 2 } })
})

t.test('host keys', async (t) => {
  const second = makeKey('P-384')
  const server = await serve(t, { otherHostKeys: [second] })
  const [own, stranger] = [at('127.0.0.1', server), at('127.0.0.1', server, makeKey())]
  const elsewhere = at('10.0.0.1', server)
  const cases = [
    ['plain, with CRLF', `# c\r\n${own.trim()} comment\r\n`],
    ['hashed, after another host', hashed(at('10.0.0.1', server, makeKey())) + hashed(own)],
    ['known by its second key', hashed(at('127.0.0.1', server, second))],
    ['a pattern', `[127.0.0.?]:*,other ${server.hostKey.publicKey}`],
    ['an alias', `alias ${server.hostKey.publicKey}`, { args: '-o HostKeyAlias=alias' }],
    ['known for previous_ip', hashed(elsewhere) + stranger, { previous_ip: '10.0.0.1' }],
    ['negated', `*,!${own}`, {}, /unknown/],
    ['known elsewhere', elsewhere, {}, /unknown/],
    ['changed', stranger, { args: '-o StrictHostKeyChecking=no' }, /changed/],
    ['changed, among moved hosts', stranger, { nodemend_moved_hosts: true }, /changed/],
    ['revoked', `${own}@revoked * ${server.hostKey.publicKey}`, {}, /revoked/],
  ]
  for (const [what, content, { args, ...variables } = {}, refusal] of cases) {
    const path = file(content)
    const opening = open(t, { ...variablesFor(server, path, args), ...variables })
    if (refusal) await t.rejects(opening, { code: 'host-key', message: refusal }, what)
    else await works(t, opening, what)
    t.equal(readFileSync(path, 'utf8'), content, 'known_hosts is untouched')
  }

  const path = file('# no final newline')
  await t.rejects(open(t, variablesFor(server, path), { ask: async () => 'no' }), { code: 'host-key' })
  const ask = async () => 'yes'
  await t.rejects(open(t, variablesFor(server, path, '-o StrictHostKeyChecking=yes'), { ask }), { code: 'host-key' })
  await works(t, open(t, variablesFor(server, path), { ask }), 'accepted on a terminal')
  t.equal(readFileSync(path, 'utf8'), `# no final newline\n${own}`)
  const { events } = await open(t, { ...variablesFor(server, file('')), ansible_host_key_checking: false })
  t.match(events, [{ type: 'warning', message: /accept-new/ }])
})

t.test('hosts that swap addresses', async (t) => {
  const [a, b] = [await serve(t, { password: 'secret' }), await serve(t)]
  const pinScope = folder()
  await open(t, variablesFor(a), { name: 'a', pinScope })
  const moved = await serve(t, { hostKey: a.hostKey })
  await works(
    t,
    open(t, variablesFor(moved, file(at('127.0.0.1', moved, b.hostKey))), { name: 'a', pinScope }),
    'pinned',
  )
  const lax = variablesFor(b, file(at('10.0.0.2', b)), '-o StrictHostKeyChecking=no')
  await t.rejects(open(t, { ...lax, nodemend_moved_hosts: true }, { name: 'a', pinScope }), { message: /changed/ })

  const stale = variablesFor(a, file(hashed(at('10.0.0.1', a)) + at('127.0.0.1', a, b.hostKey)))
  const provisional = { ...stale, nodemend_moved_hosts: true, ansible_password: 'secret' }
  const withheld = { code: 'host-key', hint: /previous_ip/ }
  await t.rejects(open(t, { ...provisional, ansible_private_key_file: '/absent' }), withheld)
  t.same(a.passwords, [])
  const sudo = file('#!/bin/sh\nprintf "$4" >&2; read -r given', 'sudo')
  const sudoer = { ...provisional, ansible_become_exe: sudo, ansible_become_password: 'secret' }
  const { connection } = await open(t, sudoer, { pinScope })
  await t.rejects(connection.exec('true', { user: 'someone-else' }), withheld)
  t.same(['10.0.0.1', '127.0.0.1'].map(connection.provisional.knownAs), [true, false])
  await t.rejects(open(t, stale, { pinScope }), { message: /changed/ }, 'not pinned yet')
  connection.provisional.pin()
  t.equal(connection.provisional, undefined)
  await works(t, open(t, stale, { pinScope }), 'pinned now')

  const pins = join(process.env.XDG_STATE_HOME, 'nodemend/host-keys')
  const pinFile = (scope) => join(pins, `${sha256(scope).slice(0, 16)}.jsonl`)
  writeFileSync(pinFile('later'), `${readFileSync(pinFile(pinScope))}{"format":1,"na`)
  await works(t, open(t, stale, { pinScope: 'later' }), 'pins outlast the process, and a torn line')
  writeFileSync(pinFile('newer'), '{"format":2}\n')
  await t.rejects(open(t, stale, { pinScope: 'newer' }), { code: 'newer-format' })
})

t.test('credentials', async (t) => {
  const locked = ssh2.utils.generateKeyPairSync('ecdsa', {
    bits: 256,
    passphrase: 'unlock me',
    cipher: 'aes256-ctr',
    rounds: 1,
  })
  const server = await serve(t, { password: 'secret', authorizedKey: locked.public })
  const base = variablesFor(server)
  await works(t, open(t, { ...base, ansible_password: 'secret' }), 'a password')
  await t.rejects(open(t, { ...base, ansible_password: 'wrong' }), {
    code: 'authentication',
    message: /file, the password/,
  })
  t.same(server.passwords, ['secret', 'wrong'], 'each is sent once')
  const encrypted = { ...base, ansible_private_key_file: file(locked.private) }
  await t.rejects(open(t, encrypted), { code: 'authentication', message: /encrypted/ })
  const answers = ['typo', 'unlock me']
  const ask = async () => answers.shift()
  await Promise.all([1, 2, 3].map(() => works(t, open(t, encrypted, { ask }), 'hosts share one passphrase')))
  await t.rejects(open(t, { ...base, ansible_private_key_file: file('junk') }), { message: /Unsupported key format/ })
})

t.test('bastions and proxies', async (t) => {
  const [outer, inner, server] = [await serve(t), await serve(t, { drop: 1 }), await serve(t, { drop: 2 })]
  const knownHosts = file([outer, inner, server].map((one) => one.knownHostsLine).join('\n'))
  const relay = file(`const socket = require('net').connect(process.argv[2], '127.0.0.1')
    process.stdin.pipe(socket).pipe(process.stdout)`)
  const config = file(`Host behind
      ProxyJump 127.0.0.1:${outer.port},127.0.0.1:${inner.port}
    Host relayed
      ProxyCommand '${process.execPath}' ${relay} %p
    Host broken
      ProxyCommand sh -c 'echo no route to %n >&2'
    Host *
      HostName 127.0.0.1
      IdentityFile ${keyFile}
      UserKnownHostsFile ${knownHosts}`)
  const via = (host, port = server.port) => ({
    ansible_host: host,
    ansible_port: port,
    ansible_ssh_args: `-F ${config}`,
  })
  const pinScope = folder()
  await Promise.all(['a', 'b', 'c'].map((name) => works(t, open(t, via('behind'), { name, pinScope }), name)))
  t.same([outer.connections, inner.connections, server.connections], [1, 2, 5], 'shared, and retried when dropped')
  await works(t, open(t, via('relayed')), 'ProxyCommand')
  await t.rejects(open(t, via('broken')), { code: 'unreachable', message: /no route to broken/ })

  const silent = createServer((socket) => socket.resume()).listen(0, '127.0.0.1')
  await once(silent, 'listening')
  const { port } = silent.address()
  await t.rejects(open(t, { ...via('direct', port), ansible_timeout: 0.1 }), {
    code: 'unreachable',
    message: /no answer/,
  })
  await once(silent.close(), 'close')
  await t.rejects(open(t, via('direct', port)), { code: 'unreachable', message: /ECONNREFUSED/ })
  await t.rejects(open(t, via('behind', port)), { code: 'unreachable', message: /behind 127/ })
})

t.test('a host that has left its address is found at another, by its key alone', async (t) => {
  const server = await serve(t)
  const reach = async (knownHosts) => {
    const gone = { ansible_host: '127.0.0.2', nodemend_other_addresses: ['a name', '127.0.0.1'] }
    const variables = { ...variablesFor(server, file(knownHosts), '-o StrictHostKeyChecking=accept-new'), ...gone }
    const connection = await connectAnywhere(targetOf(variables, { pinScope: folder() }), { emit() {} })
    t.teardown(connection.close)
    return { connection }
  }
  await works(t, reach(at('127.0.0.2', server)), 'the key of its old address')
  const first = { code: 'unreachable', message: /127.0.0.2/ }
  await t.rejects(reach(at('127.0.0.2', server, makeKey()) + at('127.0.0.1', server)), first, 'another machine')
  await t.rejects(reach(''), first, 'no new key is accepted there')
})
