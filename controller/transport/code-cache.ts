/**
 * Compiling the agent is a fifth of all that it does in a run. So on a host it sits in comments, which cost nothing to
 * parse, below this loader, which keeps V8's compiled code in a file beside it. V8 does not check such a file's
 * content, hence the hash. The file is made at the start and filled at the end, when the most has been compiled.
 */
const LOADER = String.raw`// The agent of nodemend, and its loader.
const fs = require('node:fs')
const { createHash } = require('node:crypto')
const { Script } = require('node:vm')
const cache = __filename + '.cache'
const hashOf = (code) => createHash('sha256').update(process.version).update(code).digest()
const text = fs.readFileSync(__filename, 'utf8')
const source = text.slice(text.indexOf('\n//') + 3).replaceAll('\n//', '\n')
let file, cachedData
try {
  file = process.versions.bun ? undefined : fs.openSync(cache, 'a+', 0o600)
  const stored = fs.readFileSync(file)
  if (hashOf(stored.subarray(32)).equals(stored.subarray(0, 32))) cachedData = stored.subarray(32)
} catch {}
const script = new Script(source, { filename: __filename, cachedData })
if (file && (!cachedData || script.cachedDataRejected)) process.on('exit', () => {
  try {
    const code = script.createCachedData()
    fs.ftruncateSync(file)
    fs.writeSync(file, Buffer.concat([hashOf(code), code]))
  } catch {}
})
script.runInThisContext()(require)
`

/** Gives the file that hosts get. A cut-off copy of it does not compile. */
export function withCodeCache(bundle: string): string {
  // Code from a cache cannot use import().
  const body = bundle.replace(/\bimport\(("node:[\w/]+")\)/g, 'Promise.resolve(require($1))')
  return `${LOADER}//${`(function (require) {${body}\n})`.replace(/\r\n?|\n/g, '\n//')}`
}
