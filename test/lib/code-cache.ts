import { execFileSync } from 'node:child_process'
import * as fs from 'node:fs'
import { join } from 'node:path'
import { buildSync } from 'esbuild'
import t from 'tap'
import { packagePath } from '#controller/model/paths.ts'
import { nodemend } from '../support/cli.ts'
import { scratch } from '../support/tree.ts'

const module = join(scratch(t), 'code-cache.cjs')
buildSync({ entryPoints: [packagePath('lib/code-cache.ts')], outfile: module, format: 'cjs' })

/** In a process of its own, since the cache is written at the exit. */
function evaluate(source, cache, seconds = 1) {
  const script = `process.uptime = () => ${seconds}
    require(process.argv[1]).evaluateCached(process.argv[2], "test.js", process.argv[3])`
  return String(execFileSync(process.execPath, ['-p', script, module, source, cache], { env: {} })).trim()
}

t.test('compiled code is used only while it is whole, and of this source', async (t) => {
  const cache = join(scratch(t), 'new/folder/cache')
  t.equal(evaluate('1 + 1', cache), '2')
  t.equal(fs.statSync(cache).mode & 0o777, 0o600)
  fs.utimesSync(cache, 1, 1)
  t.equal(evaluate('1 + 1', cache), '2')
  t.equal(fs.statSync(cache).mtimeMs, 1000, 'it is taken as it is')

  const damaged = fs.readFileSync(cache)
  damaged[damaged.length - 20] ^= 1
  fs.writeFileSync(cache, damaged)
  t.equal(evaluate('1 + 1', cache), '2')
  t.notSame(fs.readFileSync(cache), damaged, 'one wrong bit, and it is made again')
  t.equal(evaluate('1 + 2', cache), '3', 'another source of the same length')
})

t.test('what a long run has left is made again, until a short one has done so', async (t) => {
  const cache = join(scratch(t), 'cache')
  evaluate('1 + 1', cache, 60)
  const rewritten = [60, 1, 1, 60].map((seconds) => {
    fs.utimesSync(cache, 1, 1)
    t.equal(evaluate('1 + 1', cache, seconds), '2')
    return fs.statSync(cache).mtimeMs !== 1000
  })
  t.same(rewritten, [true, true, false, false])
})

t.test('a cache that others could have written is neither read nor written', async (t) => {
  const dir = scratch(t, { 'folder/': '', open: { content: 'x', mode: 0o666 }, target: 'x', link: { link: 'target' } })
  for (const name of ['folder', 'open', 'link']) t.equal(evaluate('1 + 1', join(dir, name)), '2', name)
  for (const name of ['open', 'target']) t.equal(fs.readFileSync(join(dir, name), 'utf8'), 'x')
  if (process.getuid() !== 0) return
  fs.chownSync(join(dir, 'folder'), 12345, 12345)
  t.equal(evaluate('1 + 1', join(dir, 'folder/below/cache')), '2')
  t.same(fs.readdirSync(join(dir, 'folder')), [], 'root makes nothing in the folder of another user')
})

t.test('the command runs the same from its cache', async (t) => {
  const env = { XDG_CACHE_HOME: scratch(t) }
  const first = await nodemend(['modules'], { env })
  t.match(first, { status: 0, stdout: /lineinfile/ })
  t.ok(fs.statSync(join(env.XDG_CACHE_HOME, 'nodemend/code/other')).size > 100_000)
  t.same(await nodemend(['modules'], { env }), first)
})
