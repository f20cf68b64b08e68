import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import t from 'tap'
import { file, greet, open, serve, variablesFor } from './support.ts'

const KVM64 = 'flags\t\t: fpu sse sse2 pni cx16\n'
const tool = (name, code) => dirname(file(`#!/bin/sh\n${code}\n`, name))
const CRASH = '#!/bin/sh\n[ "$1" = --version ] && echo 1.4.5 || kill -ILL $$\n'
const NAMED = { code: 'agent-start', message: /CPU lacks SSE4\.2/, hint: /Node 20\+.*CPU model/ }

// Nothing is fetched: an attempt fails with these words.
process.env.PATH = `${tool('npm', 'echo no registry >&2; exit 1')}:${process.env.PATH}`

/** An x86 host without Node, whose glibc is too old for the controller's. */
async function hostWith(t, cpuinfo, more = {}) {
  const tools = [
    tool('uname', 'echo Linux x86_64'),
    tool('getconf', 'echo glibc 2.17'),
    tool('find', 'case $2 in */runtime/*) echo "$2";; esac'),
    tool('grep', `PATH=/usr/bin:/bin; [ "$3" = /proc/cpuinfo ] && set -- "$1" "$2" ${file(cpuinfo)}; exec grep "$@"`),
  ]
  const server = await serve(t, { env: { PATH: [...tools, process.env.PATH].join(':') } })
  const variables = { ...variablesFor(server), ...more }
  return { ...(await open(t, variables)), state: variables.nodemend_dir }
}

t.test('a CPU without SSE4.2 is named before Bun is fetched', async (t) => {
  await t.rejects(greet((await hostWith(t, KVM64)).connection), NAMED)
  for (const cpuinfo of ['flags\t\t: fpu sse4_1 sse4_2\n', '']) {
    await t.rejects(greet((await hostWith(t, cpuinfo)).connection), { message: /no registry/ })
  }
})

t.test('so it is when Bun was put there under another CPU', async (t) => {
  const { connection, state } = await hostWith(t, KVM64)
  mkdirSync(join(state, 'runtime'), { recursive: true })
  writeFileSync(join(state, 'runtime/bun-0123'), CRASH, { mode: 0o700 })
  await t.rejects(greet(connection), NAMED)
})

t.test('nodemend_runtime is tried on such a CPU', async (t) => {
  const start = async (code) => greet((await hostWith(t, KVM64, { nodemend_runtime: file(code) })).connection)
  await t.rejects(start('#!/bin/sh\nkill -ILL $$\n'), NAMED)
  await t.rejects(start(CRASH), NAMED)
  t.match(await start(`#!/bin/sh\nexec '${process.execPath}' "$@"\n`), { echo: 'hello' })
})
