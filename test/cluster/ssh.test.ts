// The transport against a real sshd and sudo, on one host of whichever lab is up.
import { execFileSync, spawn, spawnSync } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { agentStatus, fetchRuntime, uninstallAgent } from '#controller/transport/index.ts'
import { addressOf, anyLab, controllerEnv, inLab, inventory, on, sshKey, until } from '../lab/lab.ts'

const BASE = '/var/tmp/ssh-test'
const PASSWORD = 'open sesame'
const TRANSPORTS = ['ssh', 'openssh']

// The transport runs in this process, which therefore has to be on the lab's network. Bun is fetched from outside it.
if (!process.env.INSIDE_LAB) {
  if (!existsSync(inventory)) await anyLab()
  process.env.XDG_CACHE_HOME = controllerEnv.XDG_CACHE_HOME
  await fetchRuntime(`linux-${process.arch}`, () => {})
  const env = { ...process.env, INSIDE_LAB: '1' }
  const again = [...inLab.slice(1), process.execPath, '--import=tsx', process.argv[1]]
  process.exit(spawnSync(inLab[0], again, { env, stdio: 'inherit' }).status ?? 1)
}

t.setTimeout(300_000)
const { file, folder, greet, open } = await import('../controller/transport/support.ts')
process.env.XDG_CACHE_HOME = controllerEnv.XDG_CACHE_HOME
const host = [...readFileSync(inventory, 'utf8').matchAll(/^(\S+) ansible_host=/gm)].at(-1)[1]
const address = await addressOf(host)
const keygen = (...args) => execFileSync('ssh-keygen', ['-q', ...args], { stdio: 'pipe' })
const newKey = (...args) => {
  const path = join(folder(), 'id')
  keygen('-f', path, ...args)
  return path
}

const userAuthority = newKey('-t', 'ed25519', '-N', '')
await on(host, 'cat > /var/tmp/ssh-host.sh', { input: readFileSync(new URL('fixtures/ssh-host.sh', import.meta.url)) })
await on(host, 'sh /var/tmp/ssh-host.sh up', { input: readFileSync(`${userAuthority}.pub`) })
t.teardown(() => on(host, 'sh /var/tmp/ssh-host.sh down; rm /var/tmp/ssh-host.sh'))
const publicKeys = await on(host, `cd ${BASE}; cat ed25519.pub rsa.pub host-ca.pub /etc/ssh/ssh_host_ed25519_key.pub`)
const [hostKey, rsaHostKey, hostAuthority, mainHostKey] = publicKeys.split('\n')
const trusted = `* ${hostKey}\n* ${mainHostKey}\n`

function login(user, variables = {}, { known = trusted, knownFile = file(known), args = '-F none' } = {}) {
  return {
    ansible_host: address,
    ansible_port: 2222,
    ansible_user: user,
    ansible_private_key_file: sshKey,
    ansible_ssh_common_args: `-o UserKnownHostsFile=${knownFile} ${args}`,
    nodemend_dir: `${BASE}/state`,
    ...variables,
  }
}

async function whoami(t, variables, options) {
  const { connection } = await open(t, variables, options)
  return (await connection.exec('id -un')).stdout.trim()
}

async function start(t, variables, asRoot = true) {
  return greet((await open(t, variables)).connection, asRoot)
}

t.test('runtimes', { timeout: 120_000 }, async (t) => {
  const noexec = start(t, login('root', { nodemend_dir: `${BASE}/noexec/state` }))
  await t.rejects(noexec, { code: 'agent-start', message: /ssh-test\/noexec is mounted noexec/, hint: /nodemend_dir/ })
  const full = start(t, login('root', { nodemend_dir: `${BASE}/small/state` }))
  await t.rejects(full, { code: 'agent-start', message: /ssh-test\/small has .* free/, hint: /nodemend_dir/ })

  await on(host, `cd /home/t-sudo; echo FROM_DOTENV=1 > .env; echo 'preload = ["./absent.js"]' > bunfig.toml`)
  await on(host, `printf '#!/bin/sh\\necho glibc 2.17' | install /dev/stdin /usr/local/bin/getconf`)
  const bun = login('t-sudo', { ansible_connection: 'openssh' })
  const facts = { state: `${BASE}/state`, uid: 0, SUDO_USER: 't-sudo', echo: 'hello' }
  t.strictSame(await start(t, bun), { ...facts, runtime: 'bun' }, 'Bun for an old glibc, blind to the login’s folder')
  await on(host, 'rm /usr/local/bin/getconf')

  const { connection, target, events } = await open(t, login('root'))
  await on(host, `cd ${BASE}/state/runtime; mkdir 'a mount'; mount -t tmpfs none 'a mount'; touch 'a mount/data'`)
  await t.rejects(uninstallAgent(connection, target, true), { code: 'mount-in-the-way', message: /a mount is/ })
  await on(host, `cd ${BASE}/state/runtime; rm 'a mount/data' && umount 'a mount'`)
  t.same((await uninstallAgent(connection, target, true)).removed, ['agent', 'runtime'])

  await on(host, `printf '#!/bin/sh\\necho v22.0.0' | install -o t-plain /dev/stdin /usr/local/bin/node`)
  t.match(await greet(connection, true), { uid: 0, echo: 'hello' }, 'another user’s Node is passed over')
  t.ok(events.filter((event) => event.text === 'uploading the runtime').length > 10)
  const [uploaded] = (await agentStatus(connection, target, true)).runtimes
  t.match(uploaded, /^node-\w{16}$/, 'the controller’s own Node')

  await on(host, `install ${BASE}/state/runtime/${uploaded} /usr/local/bin/node`)
  const plain = await start(t, login('t-plain', { nodemend_dir: undefined }), false)
  t.match(plain, { state: '/home/t-plain/.local/state/nodemend', uid: /^[1-9]/ })
  t.equal(await on(host, `readlink ${plain.state}/runtime/*`), '/usr/local/bin/node')
  t.match(await start(t, login('root', { nodemend_dir: `${BASE}/noexec/state` })), { echo: 'hello' }, 'even on noexec')
})

for (const transport of TRANSPORTS) {
  const as = (user, variables, options) => login(user, { ansible_connection: transport, ...variables }, options)

  t.test(`${transport}: sudo and shells`, async (t) => {
    const working = [
      ['t-sudo', { ansible_become_password: 'never asked for' }],
      ['t-sudo', { ansible_become_exe: `${BASE}/bin/slow-sudo` }],
      ['t-ask', { ansible_become_password: PASSWORD }],
      ['t-noisy'],
      ['t-ash'],
    ]
    const refused = [
      ['t-ask', {}, 'sudo', /needs a password/],
      ['t-ask', { ansible_become_password: 'wrong' }, 'sudo', /did not accept/],
      ['t-tty', {}, 'sudo', /requiretty/],
      ['t-none', { ansible_become_password: PASSWORD }, 'sudo', /not in the sudoers/],
      ['t-nologin', {}, 'agent-start', /account is currently not available/],
    ]
    await Promise.all([
      ...working.map(async ([user, variables]) =>
        t.match(await start(t, as(user, variables)), { uid: 0, SUDO_USER: user, echo: /^hello$/ }, user),
      ),
      ...refused.map(([user, variables, code, message]) => t.rejects(start(t, as(user, variables)), { code, message })),
    ])
    const fresh = { ansible_become_password: PASSWORD, nodemend_dir: `${BASE}/${transport}` }
    t.match(await start(t, as('t-ask', fresh)), { echo: 'hello' }, 'an upload behind a sudo password')
  })

  t.test(`${transport}: credentials`, async (t) => {
    const keyless = { ansible_private_key_file: newKey('-t', 'ecdsa', '-N', '') }
    const withPassword = (ansible_password, ansible_port) =>
      as('t-plain', { ...keyless, ansible_password, ansible_port })
    t.equal(await whoami(t, withPassword(PASSWORD, 2222)), 't-plain', 'a password')
    t.equal(await whoami(t, withPassword(PASSWORD, 2224)), 't-plain', 'keyboard-interactive')
    await Promise.all(
      [2222, 2224].map((port) => t.rejects(open(t, withPassword('wrong', port)), { code: 'authentication' })),
    )

    const encrypted = newKey('-t', 'rsa', '-b', '2048', '-a', '2', '-N', '')
    const socket = join(folder(), 'agent')
    const agent = spawn('ssh-agent', ['-D', '-a', socket], { stdio: 'ignore' })
    t.teardown(() => agent.kill())
    await until(() => existsSync(socket))
    const decoys = Array.from({ length: 7 }, () => newKey('-t', 'ed25519', '-N', ''))
    execFileSync('ssh-add', ['-q', ...decoys, encrypted], { env: { ...process.env, SSH_AUTH_SOCK: socket } })
    keygen('-p', '-a', '2', '-N', 'unlock me', '-f', encrypted)
    await on(host, 'cat >> /home/t-plain/.ssh/authorized_keys', { input: readFileSync(`${encrypted}.pub`) })
    const locked = { ansible_private_key_file: encrypted }
    t.equal(await whoami(t, as('t-plain', { ...locked, ansible_private_key_passphrase: 'unlock me' })), 't-plain')
    const { connection } = await open(t, as('t-plain', locked, { args: `-F none -A -o IdentityAgent=${socket}` }))
    t.match((await connection.exec('ssh-add -l')).stdout, /RSA/, 'a crowded ssh-agent logs in, and is forwarded')
  })

  t.test(`${transport}: host keys`, async (t) => {
    const name = `[${address}]:2222`
    const hashed = file(`other ${mainHostKey}\n${name} ${rsaHostKey}\n`)
    keygen('-H', '-f', hashed)
    t.equal(await whoami(t, as('root', {}, { knownFile: hashed })), 'root', 'hashed, and of another type')
    const authority = `@cert-authority [${address}]:* ${hostAuthority}\n`
    t.equal(await whoami(t, as('root', {}, { known: authority })), 'root', '@cert-authority')
    const refusals = { unknown: '', changed: `${name} ${mainHostKey}\n`, revoked: `${trusted}@revoked * ${hostKey}\n` }
    for (const [word, known] of Object.entries(refusals)) {
      await t.rejects(open(t, as('root', {}, { known })), { code: 'host-key', message: new RegExp(word) }, word)
    }

    const [pinScope, knownFile] = [folder(), file('')]
    await open(t, as('root', {}, { knownFile, args: '-F none -o HashKnownHosts=yes' }), {
      pinScope,
      ask: async () => 'yes',
    })
    t.match(String(execFileSync('ssh-keygen', ['-F', name, '-f', knownFile])), /^\|1\|/m, 'ssh finds the accepted key')
    t.equal(await whoami(t, as('root', {}, { known: refusals.changed }), { pinScope }), 'root', 'pinned')

    const known = `${refusals.changed}10.9.9.9 ${hostKey}\n`
    const moved = await open(t, as('root', { nodemend_moved_hosts: true }, { known }))
    t.ok(moved.connection.provisional.knownAs('10.9.9.9'))
    const byPassword = {
      nodemend_moved_hosts: true,
      ansible_password: PASSWORD,
      ansible_private_key_file: userAuthority,
    }
    await t.rejects(open(t, as('t-plain', byPassword, { known })), { code: 'host-key', hint: /previous_ip/ })
  })

  t.test(`${transport}: bastions and a low MaxStartups`, async (t) => {
    const config = file(`Host inner
        HostName 127.0.0.1
        Port 2222
        ProxyJump ${address},127.0.0.1:2223
      Host *
        User root
        IdentityFile ${sshKey}
        UserKnownHostsFile ${file(trusted)}`)
    const inner = { ansible_connection: transport, ansible_host: 'inner', ansible_ssh_args: `-F ${config}` }
    t.equal(await whoami(t, inner), 'root', 'a chain of jumps')
    const args = `-F none -o ProxyCommand="ssh -F ${config} -W %h:%p -q ${address}"`
    t.equal(await whoami(t, as('root', { ansible_host: '127.0.0.1' }, { args })), 'root', 'ProxyCommand')
    const crowd = Array.from({ length: 20 }, () => whoami(t, as('root', { ansible_port: 2223 })))
    t.same(new Set(await Promise.all(crowd)), new Set(['root']), 'twenty at once')
    await t.rejects(open(t, as('root', { ansible_port: 2225 })), { code: 'unreachable', message: /refused/i })
  })
}

t.test('a user certificate', async (t) => {
  const key = newKey('-t', 'ed25519', '-N', '')
  keygen('-s', userAuthority, '-I', 'test', '-n', 't-plain', `${key}.pub`)
  const variables = login('t-plain', { ansible_private_key_file: key })
  await t.rejects(open(t, variables), { code: 'authentication', hint: /--transport openssh/ })
  t.equal(await whoami(t, { ...variables, ansible_connection: 'openssh' }), 't-plain')
})
