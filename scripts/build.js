// Bundles the agent and the controller into dist/.
import { mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { build } from 'esbuild'

const AGENT_LIMIT = 400_000
const project = fileURLToPath(new URL('..', import.meta.url))
const dist = join(project, 'dist')
const common = { absWorkingDir: project, bundle: true, platform: 'node', target: 'node20', write: false }

const [agent, controller] = await Promise.all([
  build({ ...common, entryPoints: ['agent/main.ts'], outfile: 'dist/agent.cjs', format: 'cjs', minify: true }),
  // Each command is a chunk of its own, so that it loads only the packages it uses.
  build({
    ...common,
    entryPoints: { nodemend: 'controller/cli/main.ts' },
    outdir: 'dist',
    format: 'esm',
    splitting: true,
    // The rest are bundled, which saves their many files from being read: zod alone takes 80 ms that way.
    external: ['fastify', 'handlebars', 'light-my-request', 'pino', 'ssh2'],
    // For the bundled packages that are CommonJS.
    banner: {
      js: "import { createRequire as makeRequire } from 'node:module'; const require = makeRequire(import.meta.url);",
    },
  }),
])

const size = agent.outputFiles[0].contents.length
if (size > AGENT_LIMIT) throw new Error(`The agent bundle is ${size} bytes; the limit is ${AGENT_LIMIT}.`)

// Files are swapped in, and old chunks stay for an hour, so that a run in progress survives a rebuild.
mkdirSync(dist, { recursive: true })
const outputs = [...agent.outputFiles, ...controller.outputFiles]
for (const { path, contents } of outputs) {
  writeFileSync(`${path}.${process.pid}`, contents, { mode: basename(path) === 'nodemend.js' ? 0o755 : 0o644 })
  renameSync(`${path}.${process.pid}`, path)
}
const keptSince = process.env.npm_lifecycle_event === 'prepare' ? Infinity : Date.now() - 3_600_000
for (const path of readdirSync(dist).map((name) => join(dist, name))) {
  const stale = !outputs.some((output) => output.path === path)
  if (stale && statSync(path, { throwIfNoEntry: false })?.mtimeMs < keptSince) rmSync(path, { force: true })
}
