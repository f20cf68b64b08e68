// Bundles the agent and the controller into dist/. Each is a small start.ts, which runs main.ts from compiled code.
import { mkdirSync, renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { build } from 'esbuild'

const AGENT_LIMIT = 480_000
const project = fileURLToPath(new URL('..', import.meta.url))
const dist = join(project, 'dist')

const [agentStart, agent, controllerStart, controller] = await Promise.all([
  // One line, so that the first comment in the file is the agent's.
  bundle('agent/start.ts', { minify: true, supported: { 'template-literal': false } }),
  bundle('agent/main.ts', { minify: true, ...asFunction('require') }),
  bundle('controller/cli/start.ts', { logOverride: { 'empty-import-meta': 'silent' } }),
  bundle('controller/cli/main.ts', {
    // Packages that few commands use, and ssh2's optional addons, without which it uses Node's own ciphers.
    external: ['fastify', 'handlebars', 'light-my-request', 'pino', 'cpu-features', '*.node'],
    define: { 'import.meta.url': '__url' },
    ...asFunction("require, __filename, __dirname, __url = require('node:url').pathToFileURL(__filename).href"),
  }),
])

// A cut-off copy of it does not compile.
const forHosts = `${agentStart}//${agent.trimEnd().replaceAll('\n', '\n//')}`
const size = Buffer.byteLength(forHosts)
if (size > AGENT_LIMIT) throw new Error(`The agent bundle is ${size} bytes; the limit is ${AGENT_LIMIT}.`)

mkdirSync(dist, { recursive: true })
swapIn('agent.cjs', forHosts)
swapIn('controller.cjs', controller)
swapIn('nodemend.cjs', controllerStart, 0o755)

async function bundle(entry, options) {
  const { outputFiles } = await build({
    absWorkingDir: project,
    entryPoints: [entry],
    bundle: true,
    platform: 'node',
    target: 'node20',
    format: 'cjs',
    // Code from a cache cannot use import().
    supported: { 'dynamic-import': false },
    write: false,
    ...options,
  })
  return outputFiles[0].text
}

function asFunction(parameters) {
  return { banner: { js: `(function (${parameters}) { return (() => {` }, footer: { js: '})() })' } }
}

/** In one step, so that a command that starts during a build finds a whole file. */
function swapIn(name, content, mode = 0o644) {
  const draft = join(dist, `${name}.${process.pid}`)
  writeFileSync(draft, content, { mode })
  renameSync(draft, join(dist, name))
}
