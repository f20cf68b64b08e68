import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { build, type Plugin } from 'esbuild'
import { atMost, describe, editedPlaybook, measure, recapsOf, requireUnchanged, scratch, type Row } from './measure.ts'

const SIZES = [625, 1250, 2500, 5000]
const TRANSPORT = fileURLToPath(new URL('simulated-transport.ts', import.meta.url))
const PROJECT = fileURLToPath(new URL('../..', import.meta.url))

export async function simulated(): Promise<Row[]> {
  const controller = await buildController()
  const playbook = editedPlaybook('without-peers', (text) => text.replace(/^.*peers\.j2.*\n/gm, ''))
  const tasks = readFileSync(playbook, 'utf8')
    .split('  tasks:\n')[1]
    .match(/^ {4}- /gm)!.length
  const runs = []
  for (const size of SIZES) {
    const inventory = join(scratch, `simulated-${size}.ini`)
    const hosts = Array.from({ length: size }, (_, index) => `h${index} ansible_host=h${index}.invalid\n`)
    writeFileSync(inventory, `${hosts.join('')}[all:vars]\nansible_user=root\n`)
    const run = await measure([process.execPath, controller, 'run', playbook, '-i', inventory])
    requireUnchanged(recapsOf(run), size, tasks)
    runs.push({ size, run, connections: JSON.parse(run.stderr) })
  }
  const [first, last] = [runs[0], runs.at(-1)!]
  const growth = (of: 'cpuSeconds' | 'megabytes') => last.run[of] / first.run[of]
  const linear = last.size / first.size
  return [
    ...runs.map(({ size, run, connections: { most, opened } }) => ({
      what: `${size} simulated hosts`,
      measured: `${describe(run)}, ${run.megabytes.toFixed(0)} MB, ${most} connections at once, ${opened} in all`,
    })),
    atMost(`CPU time of ${last.size} against ${first.size}`, growth('cpuSeconds'), linear, 'times'),
    atMost(`memory of ${last.size} against ${first.size}`, growth('megabytes'), linear, 'times'),
    atMost(`controller with ${last.size} hosts`, last.run.megabytes, 1000, 'MB'),
    atMost('connections at once', last.connections.most, first.connections.most, 'at most'),
  ]
}

/** The whole command, but for its transport. */
async function buildController(): Promise<string> {
  const swap: Plugin = {
    name: 'simulated transport',
    setup: ({ onResolve }) =>
      onResolve({ filter: /transport\/index\.ts$/ }, ({ importer }) =>
        importer === TRANSPORT ? null : { path: TRANSPORT },
      ),
  }
  // Inside the project, where it finds its packages.
  const outdir = join(PROJECT, 'node_modules/.cache/bench')
  await build({
    entryPoints: [join(PROJECT, 'bin/nodemend.ts')],
    outdir,
    bundle: true,
    platform: 'node',
    format: 'esm',
    splitting: true,
    packages: 'external',
    plugins: [swap],
  })
  return join(outdir, 'nodemend.js')
}
