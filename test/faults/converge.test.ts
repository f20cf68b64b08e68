// A seeded sample of all pairs of a fault and a point. FAULTS=all takes every pair, FAULTS=N takes N.
// SEED picks the sample, and what the operator does after each fault.
import { execFile } from 'node:child_process'
import { cpSync, existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { buildSync } from 'esbuild'
import t from 'tap'
import { sha256 } from '#lib/data.ts'
import { lockHolder } from '#lib/pid-lock.ts'
import { startNodemend } from '../support/cli.ts'
import { startLiveHost } from '../support/live-host.ts'
import { scratch, snapshot, writeTree } from '../support/tree.ts'
import { arm, FAULTS, pointsPassed, strike, writeRuntime } from './inject.ts'

const { FAULTS: wanted = '9', SEED: seed = '1' } = process.env
/** Always in the sample, since each has a mechanism of its own. */
const ESSENTIAL = [
  'kill the agent before outcome of command, resume',
  'kill the controller after outcome of config, run',
  'kill the controller after reply of temporary, resume',
  'kill both before renaming config, rollback',
  'cut the connection after intent of command, resume',
]
const FILES = { 'tree/config': { content: 'old\n', mode: 0o640 }, 'tree/list': 'zero\n', 'marks/': '' }

const fixture = (name) => fileURLToPath(new URL(`fixtures/${name}`, import.meta.url))
const timeout = wanted === 'all' ? 3_600_000 : 150_000

t.setTimeout(timeout)
t.test('a run converges after a fault', { timeout }, async (t) => {
  const tools = scratch(t)
  const [agent, runtime] = [join(tools, 'agent.cjs'), join(tools, 'runtime')]
  buildSync({ entryPoints: [fixture('agent.ts')], outfile: agent, bundle: true, platform: 'node' })
  writeRuntime(runtime, { node: process.execPath, agent })

  const undisturbed = await setUp(t, { runtime })
  await arm(undisturbed.host)
  t.has(await undisturbed.start('run').ended, { status: 0 }, 'an undisturbed run')
  const shared = { runtime, installed: undisturbed.host.stateDir, converged: undisturbed.tree() }
  const cases = (await pointsPassed(undisturbed.host)).flatMap((label, point) =>
    FAULTS.flatMap((fault) =>
      sequelsOf(fault)
        .map((sequel) => ({ name: `${fault} ${label}, ${sequel}`, point, label, fault, sequel }))
        .filter(({ name }, index, all) => index === (point + Number(seed)) % all.length || ESSENTIAL.includes(name)),
    ),
  )
  t.same(
    ESSENTIAL.filter((name) => !cases.some((each) => each.name === name)),
    [],
    `there are ${cases.length} cases`,
  )
  const rank = ({ name, point }) => (ESSENTIAL.includes(name) ? '' : sha256(`${seed} ${name} ${point}`))
  const sample = cases
    .toSorted((a, b) => rank(a).localeCompare(rank(b)))
    .slice(0, wanted === 'all' ? Infinity : +wanted)
  t.jobs = 2
  t.test('a temporary change keeps its connection, and so its lock', (t) => checkPinning(t, shared))
  await Promise.all(sample.map((each) => t.test(each.name, { timeout: 120_000 }, (t) => check(t, each, shared))))
})

/** What the operator does next. A controller that lives reconnects by itself, and leaves little to do. */
function sequelsOf(fault) {
  if (fault === 'kill both') return ['resume', 'run', 'rollback']
  return fault === 'kill the controller' ? ['resume', 'run'] : ['resume']
}

async function check(t, { point, label, fault, sequel }, shared) {
  const { dir, host, start, tree, marks } = await setUp(t, shared)
  const original = tree()
  await arm(host, point)
  const run = start('run')
  t.ok(await strike(host, fault, run), 'the point is reached')
  let last = await run.ended
  t.match(readFileSync(join(dir, 'tree/config'), 'utf8'), /^(?:old\n|from-the-command)$/, 'no torn file')
  t.match(readFileSync(join(dir, 'tree/list'), 'utf8'), /^zero\n(?:one\n(?:two\n)?)?$/, 'no torn list')

  if (sequel !== 'rollback') {
    if (last.status !== 0) last = await start(sequel).ended
    const killsAgent = fault === 'kill the agent' || fault === 'kill both'
    const [, inDoubt] =
      (killsAgent && sequel === 'resume' && /^(?:after intent|before outcome) of (command|handler)$/.exec(label)) || []
    if (inDoubt) {
      const named = last.events.find(({ error }) => error?.code === 'in-doubt')
      t.match(
        [last.status, named],
        [1, { task: inDoubt, error: { message: /marks/ } }],
        'the command in doubt is named',
      )
      last = await start('resume', '-e', `nodemend_in_doubt=${marks(inDoubt).length > 0 ? 'done' : 'retry'}`).ended
    }
    t.equal(last.status, 0, 'it ends well', { output: last.stdout + last.stderr })
    t.same(tree(), shared.converged, 'it converges, with no draft or temporary change left')
    t.same(marks('guarded'), ['ran'], 'the guarded command ran once, while the temporary change was in place')
    // A new run is a new order to run a command, and repeats a handler whose end it did not hear of.
    const distinct = (lines) => (sequel === 'run' ? [...new Set(lines)] : lines)
    t.same(distinct(marks('command')), ['ran'], 'the command ran once')
    t.same(distinct(marks('handler')), ['from-the-command'], 'the handler ran once, after the change')
    t.notOk(lockHolder(join(host.stateDir, 'lock')), 'no lock is left')
    t.match(JSON.parse(readFileSync(join(host.stateDir, 'pending.json'), 'utf8')), {
      runs: { length: 0 },
      owed: { length: 0 },
    })
  }

  const runs = new Set([last, await run.ended].map(({ events }) => events[0].run))
  for (const id of runs) t.has(await start('rollback', id).ended, { status: 0 }, 'rollback')
  t.same(tree(), original, 'rollback restores the bytes')
}

async function checkPinning(t, shared) {
  const { host, start, server } = await setUp(t, shared)
  await arm(host)
  t.has(await start('run', '-e', 'nodemend_max_connections=0').ended, { status: 0 })
  const connections = ['command', 'config', 'the whole block', 'loop', 'handler', 'handler paid', 'end of the run']
  t.equal(server.connections, connections.length)
}

/** `installed` is a state folder to take the agent from, which spares each case the installation. */
async function setUp(t, { runtime, installed }) {
  const dir = scratch(t, FILES)
  const { server, variables } = await startLiveHost(t, dir)
  const stateDir = variables.nodemend_dir
  const node = { ...variables, nodemend_runtime: runtime, tree: join(dir, 'tree'), marks: join(dir, 'marks') }
  writeTree(dir, { 'hosts.json': JSON.stringify({ all: { hosts: { node } } }) })
  for (const part of installed ? ['agent', 'runtime'] : [])
    cpSync(join(installed, part), join(stateDir, part), { recursive: true })
  const sh = async (script) => (await promisify(execFile)('/bin/sh', ['-c', script])).stdout
  const operands = { run: [fixture('sample.yml'), '-i', 'hosts.json'], resume: ['last'], rollback: ['--yes'] }
  const options = { cwd: dir, env: { XDG_STATE_HOME: join(dir, 'controller'), HOME: dir } }
  return {
    dir,
    server,
    host: { stateDir, sh, cut: server.cut },
    start: (command, ...more) => startNodemend([command, ...operands[command], ...more, '--json'], options),
    tree: () => snapshot(node.tree),
    marks: (name) =>
      existsSync(join(node.marks, name)) ? readFileSync(join(node.marks, name), 'utf8').split('\n').slice(0, -1) : [],
  }
}
