import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { text } from 'node:stream/consumers'
import { fileURLToPath } from 'node:url'
import { connect, resolveTarget } from '#controller/transport/index.ts'
import { makeKey, startSshServer } from '../../support/ssh-server.ts'

export const STAND_IN = fileURLToPath(new URL('fixtures/agent.cjs', import.meta.url))

/** Takes the place of the user's home, so that no test meets their keys, agent or ssh_config. */
export const home = mkdtempSync(join(tmpdir(), 'nodemend-ssh-'))
Object.assign(process.env, { HOME: home, XDG_STATE_HOME: join(home, 'state'), XDG_CACHE_HOME: join(home, 'cache') })
delete process.env.SSH_AUTH_SOCK
process.on('exit', () => rmSync(home, { recursive: true, force: true }))

export const userKey = makeKey()
export const keyFile = file(userKey.privateKey)

export function folder() {
  return mkdtempSync(join(home, 'f'))
}

/** Each has a new path, since the transport reads a path only once. */
export function file(content, name = 'file') {
  const path = join(folder(), name)
  writeFileSync(path, content, { mode: 0o700 })
  return path
}

/** A runtime small enough to upload in no time. */
export const wrapper = (note = '') => file(`#!/bin/sh\n# ${note}\nexec '${process.execPath}' "$@"\n`)

export const withTools = (tools) => ({
  PATH: [
    ...Object.entries(tools).map(([name, code]) => dirname(file(`#!/bin/sh\n${code}\n`, name))),
    process.env.PATH,
  ].join(':'),
})

export async function serve(t, options = {}) {
  const server = await startSshServer({ authorizedKey: userKey, env: { HOME: home }, ...options })
  t.teardown(server.close)
  return server
}

export function variablesFor(server, knownHosts = file(server.knownHostsLine), args = '') {
  return {
    ansible_host: '127.0.0.1',
    ansible_port: server.port,
    ansible_user: 'ops',
    ansible_private_key_file: keyFile,
    ansible_ssh_common_args: `-F none -o GlobalKnownHostsFile=none -o UserKnownHostsFile=${knownHosts} ${args}`,
    nodemend_dir: join(folder(), 'state'),
  }
}

export async function open(t, variables, { name = 'n1', pinScope = folder(), ask, bundle = STAND_IN, onEvent } = {}) {
  const events = []
  const target = resolveTarget(name, (variable) => variables[variable], { pinScope })
  const connection = await connect(target, { emit: (event) => (events.push(event), onEvent?.(event)), ask }, bundle)
  t.teardown(connection.close)
  return { connection, events, target }
}

/** Starts the stand-in agent. Gives what it says of itself, and its echo of the input. */
export async function greet(connection, asRoot = false) {
  const { input, output } = await connection.startAgent({ asRoot })
  input.end('hello')
  const [facts, echo] = (await text(output)).split('\n')
  return { ...JSON.parse(facts), echo }
}
