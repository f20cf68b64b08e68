import { execFileSync, spawnSync } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { withoutSymbols } from '#controller/transport/bootstrap/own-node.ts'
import { PART } from '#controller/transport/bootstrap/packing.ts'
import { runtimePayload } from '#controller/transport/bootstrap/payload.ts'
import { BrokenUpload } from '#controller/transport/index.ts'
import { file, folder, greet, open, serve, variablesFor, withTools, wrapper } from './support.ts'

/** It runs, and does not compress. */
const runtimeOf = (bytes) => file(Buffer.concat([readFileSync(wrapper()), randomBytes(bytes)]))
const runtimesIn = ({ nodemend_dir }) => readdirSync(join(nodemend_dir, 'runtime'))
const startsOf = (events) => events.filter(({ text }) => text === 'uploading the runtime').map(({ done }) => done)
const cached = (id) =>
  readdirSync(join(process.env.XDG_CACHE_HOME, 'nodemend/packed')).find((name) => name.startsWith(id))

t.test('a broken upload goes on from the last whole part', async (t) => {
  const server = await serve(t)
  const variables = { ...variablesFor(server), nodemend_runtime: runtimeOf(2.5 * PART) }
  const first = await open(t, variables, { onEvent: ({ done }) => done > 1.9 * PART && server.cut() })
  t.type(await greet(first.connection).catch((error) => error), BrokenUpload)
  t.match(runtimesIn(variables), [/^\.new-/])

  const { connection, events } = await open(t, variables)
  t.match(await greet(connection), { echo: 'hello' })
  t.equal(Math.round(startsOf(events)[0] / PART), 1)
  t.same(runtimesIn(variables), [`node-${runtimePayload(variables.nodemend_runtime).id}`])
})

t.test('a draft that is damaged is sent again from the start, whether or not its writer lives', async (t) => {
  const variables = { ...variablesFor(await serve(t)), nodemend_runtime: runtimeOf(1.1 * PART) }
  const { id } = runtimePayload(variables.nodemend_runtime)
  for (const pid of [process.pid, spawnSync('true').pid]) {
    const own = { ...variables, nodemend_dir: `${variables.nodemend_dir}-${pid}` }
    await greet((await open(t, { ...own, nodemend_runtime: wrapper() })).connection)
    writeFileSync(join(own.nodemend_dir, 'runtime', `.new-${id}-0-${pid}`), Buffer.alloc(PART + 1))
    const { connection, events } = await open(t, own)
    t.match(await greet(connection), { echo: 'hello' })
    t.same([startsOf(events)[0] > 0, startsOf(events).includes(0), runtimesIn(own)], [true, true, [`node-${id}`]])
  }
})

t.test(
  'a runtime is compressed once, in the best format that both sides have, and again if that is damaged',
  async (t) => {
    const log = file('')
    const { PATH } = process.env
    t.teardown(() => void (process.env.PATH = PATH))
    const standIn = (name) => `echo "${name} $1" >> '${log}'; exec cat`
    Object.assign(process.env, withTools({ zstd: 'exit 127', xz: standIn('pack') }))
    const server = await serve(t, { env: withTools({ zstd: 'exit 1', xz: standIn('unpack') }) })
    const content = readFileSync(runtimeOf(PART / 4))
    const install = async () => {
      writeFileSync(log, '')
      const { connection } = await open(t, { ...variablesFor(server), nodemend_runtime: file(content) })
      t.match(await greet(connection), { echo: 'hello' })
      return readFileSync(log, 'utf8').trim().split('\n')
    }
    t.same(await install(), ['pack -c', 'unpack -dc'])
    t.same(await install(), ['unpack -dc'])
    const path = join(process.env.XDG_CACHE_HOME, 'nodemend/packed', cached(runtimePayload(file(content)).id))
    writeFileSync(path, readFileSync(path).fill(0, 1000, 1010))
    t.same(await install(), ['unpack -dc', 'pack -c', 'unpack -dc'])
    t.same(await install(), ['unpack -dc'])
  },
)

const hasApt = spawnSync('sh', ['-c', 'apt-config dump | grep -q zstd && zstd -V']).status === 0

t.test('a host without the zstd program unpacks with apt', { skip: !hasApt }, async (t) => {
  const dir = folder()
  const tools = 'apt cat chmod dd df find getconf grep id ln ls mkdir mv rm sha256sum tail uname wc'.split(' ')
  for (const tool of tools)
    symlinkSync(
      execFileSync('sh', ['-c', `command -v ${tool}`])
        .toString()
        .trim(),
      join(dir, tool),
    )
  const bare = await serve(t, { env: { PATH: dir } })
  const variables = { ...variablesFor(bare), nodemend_runtime: runtimeOf(1.1 * PART) }
  const { id } = runtimePayload(variables.nodemend_runtime)
  await (await open(t, variables)).connection.startAgent({ asRoot: false })
  t.same([cached(id), runtimesIn(variables)], [`${id}.zstd`, [`node-${id}`]])
})

t.test('a program runs without its symbols', { skip: process.platform !== 'linux' }, async (t) => {
  const whole = readFileSync('/bin/sh')
  const cut = withoutSymbols(Buffer.from(whole))
  t.ok(cut.length < whole.length)
  t.equal(execFileSync(file(cut, 'sh'), ['-c', 'echo runs'], { encoding: 'utf8' }), 'runs\n')
  t.equal(withoutSymbols(Buffer.from('#!/bin/sh')).toString(), '#!/bin/sh')
})
