import { createHash, randomBytes } from 'node:crypto'
import fs from 'node:fs'
import { setImmediate } from 'node:timers/promises'
import t from 'tap'
import { sendPieces, streamBody } from '#agent/rpc/transfers.ts'
import { Download } from '#controller/agents/transfers.ts'
import { collect, PIECE, WINDOW } from '#lib/pieces.ts'
import { startAgent } from '../support/agent.ts'
import { scratch } from '../support/tree.ts'

const [OLD, NEW] = [randomBytes(WINDOW + 5), randomBytes(WINDOW + PIECE + 7)]
const sha1 = (bytes) => createHash('sha1').update(bytes).digest('hex')

async function host(t) {
  const root = scratch(t, { 'var/lib/': '', 'srv/big': OLD })
  const source = `${scratch(t, { big: NEW })}/big`
  const agent = startAgent({ root })
  t.teardown(agent.close)
  const offer = { type: 'file', name: 'big', body: await agent.offerFile(source) }
  const copy = (args?, options?) =>
    agent.task('copy', { dest: '/srv/big', force: true, offer, ...args }, { raw: true, ...options })
  const holds = (path, bytes) => t.ok(fs.readFileSync(root + path).equals(bytes), path)
  return { root, source, agent, copy, holds }
}

t.test('a large file is copied, backed up and rolled back', async (t) => {
  const { root, agent, copy, holds } = await host(t)
  const { result, changes } = await copy({ backup: true }, { diff: true })
  t.match(
    [result.checksum, changes[1].diff],
    [sha1(NEW), { before: `(${OLD.length} bytes`, after: `(${NEW.length} bytes` }],
  )
  holds('/srv/big', NEW)
  holds(result.backup_file, OLD)
  t.match(await copy(), { result: { changed: false, checksum: sha1(NEW) } })
  await agent.task('copy', { src: '/srv/big', dest: '/srv/again', remote_src: true })
  holds('/srv/again', NEW)
  await agent.rollback()
  holds('/srv/big', OLD)
  t.same(fs.readdirSync(`${root}/srv`), ['big'])
})

t.test('a source that changes on its way replaces nothing', async (t) => {
  const { root, source, copy, holds } = await host(t)
  fs.writeFileSync(source, 'changed', { flag: 'r+' })
  t.match(await copy(), { error: { message: /changed while it was being copied/ } })
  holds('/srv/big', OLD)
  t.same(fs.readdirSync(`${root}/srv`), ['big'])
})

t.test('a preview can hash a large file that it has planned, and says that it cannot read it whole', async (t) => {
  const { agent, copy, holds } = await host(t)
  await copy({}, { check: true })
  t.match(await agent.task('stat', { path: '/srv/big' }, { check: true }), {
    result: { stat: { checksum: sha1(NEW) } },
  })
  t.match(await agent.task('slurp', { src: '/srv/big' }, { check: true }), { unknown: /large file/, error: undefined })
  holds('/srv/big', OLD)
})

t.test('each direction keeps a window of pieces in flight, and no more', async (t) => {
  const fetching = (size) => (controller) => collect(streamBody(controller, { sha256: '', size }, () => {}).pieces)
  const transfers = {
    'a small file to the host': [WINDOW, fetching(WINDOW)],
    'a large file to the host': [2 * 2 ** 20, fetching(NEW.length)],
    'a file from the host': [WINDOW, (controller) => sendPieces(controller, 'step', [NEW], () => {})],
  }
  for (const [what, [window, transfer]] of Object.entries(transfers)) {
    let [out, most] = [0, 0]
    const answer = async () => {
      most = Math.max(most, ++out)
      await setImmediate()
      out--
      return ''
    }
    await transfer({ request: answer })
    t.equal(most, window / PIECE, what)
  }
})

t.test('a download starts afresh after a lost connection, and remembers a piece that was out of turn', async (t) => {
  const dir = scratch(t)
  const download = new Download(`${dir}/file`, ['sha1'])
  for (const [offset, text] of [
    [0, 'first try'],
    [0, 'ab'],
    [2, 'c'],
  ])
    download.write(offset, Buffer.from(text))
  t.same([download.finish(), fs.readFileSync(download.draft, 'utf8')], [{ sha1: sha1('abc') }, 'abc'])
  t.throws(() => download.write(9, Buffer.from('d')), { code: 'protocol' })
  t.throws(() => download.finish(), { code: 'protocol' })
  download.discard()
  t.same(fs.readdirSync(dir), [])
})
