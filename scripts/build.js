// Builds the agent and the controller into dist/. Each begins with a small file that runs the rest from compiled code.
import { mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { build } from 'esbuild'
import { buildAgent } from './build-agent.js'
import './registries.js'

const project = fileURLToPath(new URL('..', import.meta.url))
const dist = join(project, 'dist')
const OPTIONS = {
  absWorkingDir: project,
  bundle: true,
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  // Code from a cache cannot use import().
  supported: { 'dynamic-import': false },
  write: false,
}

const [agent, start, controller] = await Promise.all([
  buildAgent(OPTIONS),
  bundle('bin/start-nodemend.ts', { logOverride: { 'empty-import-meta': 'silent' } }),
  bundle('bin/nodemend.ts', {
    // Packages that few commands use, and ssh2's optional addons, without which it uses Node's own ciphers.
    external: ['fastify', 'handlebars', 'jmespath', 'pino', 'cpu-features', '*.node'],
    define: { 'import.meta.url': '__url' },
    banner: {
      js: "(function (require, __filename, __dirname, __url = require('node:url').pathToFileURL(__filename).href) { return (() => {",
    },
    footer: { js: '})() })' },
  }),
])

mkdirSync(dist, { recursive: true })
for (const [name, content] of agent) swapIn(name, content)
swapIn('controller.cjs', controller)
swapIn('nodemend.cjs', start, 0o755)
for (const name of readdirSync(dist)) {
  if (name.endsWith('.bundle') && !agent.some(([current]) => current === name)) rmSync(join(dist, name))
}

async function bundle(entry, options) {
  return (await build({ ...OPTIONS, entryPoints: [entry], ...options })).outputFiles[0].text
}

/** In one step, so that a command that starts during a build finds a whole file. */
function swapIn(name, content, mode = 0o644) {
  const draft = join(dist, `${name}.${process.pid}`)
  writeFileSync(draft, content, { mode })
  renameSync(draft, join(dist, name))
}
