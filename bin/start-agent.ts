// The head of the file that hosts get. The build puts the agent's core below it, in comments, which cost nothing to parse.
import { readFileSync, renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { evaluateCached } from '#lib/code-cache.ts'
import { oncePerKey, sha256 } from '#lib/data.ts'
import type * as agent from './agent.ts'

/** What the build makes of the source's files: each chunk as a CommonJS module. */
type Chunks = Record<string, (load: typeof requireChunk, module: Module, loadLater: typeof importChunk) => void>
type Module = { exports: object }

/** The chunk of agent.ts, and for each `import()` the bundles that hold its chunks. */
declare const MANIFEST: { main: string; bundles: Record<string, string[]> }
const { main, bundles } = MANIFEST

/** Each `require` of one of Node's modules goes through all its exports again. */
const requireOfNode = oncePerKey(require)
const chunks: Chunks = {}
const modules = new Map<string, Module>()
const loading = new Map<string, Promise<void>>()

const text = readFileSync(__filename).toString()
addChunks(text.slice(text.indexOf('\n//') + 3).replaceAll('\n//', '\n'), __filename)
const { fetchBundle } = requireChunk(main) as typeof agent

function addChunks(source: string, path: string): void {
  Object.assign(chunks, evaluateCached(source, path, `${path}.cache`))
}

function requireChunk(name: string): unknown {
  if (!name.startsWith('.')) return requireOfNode(name)
  if (!modules.has(name)) {
    modules.set(name, { exports: {} })
    chunks[name]!(requireChunk, modules.get(name)!, importChunk)
  }
  return modules.get(name)!.exports
}

async function importChunk(name: string): Promise<unknown> {
  await Promise.all(
    bundles[name]!.map((bundle) => loading.get(bundle) ?? loading.set(bundle, loadBundle(bundle)).get(bundle)),
  )
  return requireChunk(name)
}

/** A bundle's name holds its hash, so a copy that is damaged or not ours is fetched again. */
async function loadBundle(name: string): Promise<void> {
  const path = join(__dirname, name)
  const isWhole = (source: string | undefined): source is string => name.includes(sha256(source ?? '').slice(0, 32))
  const cached = attempt(() => readFileSync(path).toString())
  if (isWhole(cached)) return addChunks(cached, path)
  const fetched = await fetchBundle(name)
  if (!isWhole(fetched)) throw new Error(`${name} was damaged on its way to the host`)
  attempt(() => {
    const draft = join(__dirname, `.new-${name}-${process.pid}`)
    writeFileSync(draft, fetched, { mode: 0o600 })
    renameSync(draft, path)
  })
  addChunks(fetched, path)
}

/** A full disk is a fault to repair, so the agent works without its cache. */
function attempt<T>(work: () => T): T | undefined {
  try {
    return work()
  } catch {
    return undefined
  }
}
