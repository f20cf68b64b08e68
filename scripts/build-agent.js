// Makes the agent: a core that every host gets, and a bundle for what only some `import()` of its source needs.
import { createHash } from 'node:crypto'
import { basename } from 'node:path'
import { build, transform } from 'esbuild'

const CORE_LIMIT = 150_000
const BUILTIN = /^bin\/generated\/builtin/

/** The files' contents by their names. */
export async function buildAgent(options) {
  const chunks = await splitIntoChunks({ ...options, minify: true })
  const entries = chunks.filter(({ entryPoint }) => entryPoint)
  const needs = (chunk) =>
    new Set([chunk, ...chunk.needs.flatMap((name) => [...needs(chunks.find((each) => each.name === name))])])
  const needed = new Map(entries.map((entry) => [entry, needs(entry)]))
  const main = entries.find(({ entryPoint }) => entryPoint === 'bin/agent.ts')

  const homeOf = (chunk) => {
    const users = entries.filter((entry) => needed.get(entry).has(chunk))
    if (users.includes(main)) return 'core'
    if (users.length === 1) return /^\.\/(.*)-\w+\.js$/.exec(users[0].name)[1]
    // What several bundles share is one more, and Ansible's modules have theirs apart from the Kubernetes code.
    return users.some(({ entryPoint }) => BUILTIN.test(entryPoint)) ? 'builtin' : 'kubernetes'
  }
  const sourceOf = (home) => `({${chunks.filter((chunk) => homeOf(chunk) === home).map(({ code }) => code)}})`
  const fileOf = (home) => `${home}-${createHash('sha256').update(sourceOf(home)).digest('hex').slice(0, 32)}.bundle`
  const homesOf = (some) => [...new Set([...some].map(homeOf))].filter((home) => home !== 'core')
  const files = new Map(homesOf(chunks).map((home) => [home, fileOf(home)]))

  const bundles = entries.map((entry) => [entry.name, homesOf(needed.get(entry)).map((home) => files.get(home))])
  const head = await build({
    ...options,
    entryPoints: ['bin/start-agent.ts'],
    define: { MANIFEST: JSON.stringify({ main: main.name, bundles: Object.fromEntries(bundles) }) },
    // One line, so that the first comment in the file is the core.
    minify: true,
    supported: { 'template-literal': false },
  })
  // A truncated upload fails with a syntax error instead of running.
  const core = `${head.outputFiles[0].text}//${sourceOf('core').replaceAll('\n', '\n//')}`
  if (core.length > CORE_LIMIT) throw new Error(`The agent's core is ${core.length} bytes; the limit is ${CORE_LIMIT}.`)
  return [...[...files].map(([home, file]) => [file, sourceOf(home)]), ['agent.cjs', core]]
}

/** esbuild splits only ES modules, and V8 caches only scripts, so each chunk is then made a function. */
async function splitIntoChunks(options) {
  const { outputFiles, metafile } = await build({
    ...options,
    entryPoints: ['bin/agent.ts'],
    format: 'esm',
    splitting: true,
    supported: {},
    outdir: 'chunks',
    metafile: true,
  })
  const nameOf = (path) => `./${basename(path)}`
  return Promise.all(
    outputFiles.map(async ({ path, text }) => {
      const { entryPoint, imports } = metafile.outputs[`chunks/${basename(path)}`]
      // For `import * as fs`, esbuild would copy every export at each start.
      const own = text
        .replaceAll('import("./', 'importChunk("./')
        .replace(/\bimport\*as ([\w$]+) from("node:\w+");/g, 'var $1=require($2);')
      const { code } = await transform(own, { format: 'cjs', minify: true, supported: options.supported })
      return {
        name: nameOf(path),
        entryPoint,
        needs: imports
          .filter(({ kind, external }) => kind === 'import-statement' && !external)
          .map((each) => nameOf(each.path)),
        code: `${JSON.stringify(nameOf(path))}(require,module,importChunk){"use strict";${code}}`,
      }
    }),
  )
}
