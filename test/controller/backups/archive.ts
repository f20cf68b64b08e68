import { execFileSync } from 'node:child_process'
import { readdirSync, readFileSync, readlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { Download, Offers } from '#controller/agents/transfers.ts'
import { readArchive } from '#controller/backups/archive.ts'
import { isArchive, openBackup } from '#controller/backups/open.ts'
import { verifyBackup } from '#controller/backups/verify.ts'
import { sha256 } from '#lib/data.ts'
import { SEAL_BYTES, sealOf } from '#lib/etcd/backup-format.ts'
import { tarEntry, tarHeader } from '#lib/tar-write.ts'
import { listTar } from '#lib/tar.ts'
import { scratch } from '../../support/tree.ts'
import { ageKey, file, folder, link, ownState, sampleArchive, sampleSnapshot, writeBackup } from './support.ts'

const readerOf = (bytes) => (offset, length) => bytes.subarray(offset, offset + length)
const read = (bytes) => readArchive('x.tar', { size: bytes.length, read: readerOf(bytes) })
const saved = (t, bytes) => join(scratch(t, { saved: bytes }), 'saved')
const sealed = (bytes) => Buffer.concat([bytes, sealOf(sha256(bytes))])

function altered(bytes, at) {
  const copy = Buffer.from(bytes)
  copy[at] ^= 1
  return copy
}

t.test('an archive gives back what went in, to nodemend and to tar', async (t) => {
  const long = `/etc/${'é'.repeat(80)}`
  const files = [folder('/etc'), { ...file(long), uid: 2 ** 31 }, file('/etc/empty', ''), link('/etc/l', long)]
  const path = saved(t, await sampleArchive({ files }))
  const backup = await openBackup(path)
  t.strictSame(backup.files, files)
  t.same(backup.snapshot.read(0, 10_000), sampleSnapshot(), 'a read ends with the snapshot')
  const offers = new Offers()
  t.same(offers.readPiece(offers.addRanges(backup.snapshot, backup.snapshot.read).sha256, -512), Buffer.alloc(0))
  backup.close()

  const dir = scratch(t)
  execFileSync('tar', ['-xf', path, '--no-same-owner', '-C', dir])
  t.same(readFileSync(join(dir, 'snapshot.db')), sampleSnapshot())
  t.equal(readFileSync(join(dir, 'files', long), 'utf8'), 'key')
  t.equal(readlinkSync(join(dir, 'files/etc/l')), long)
})

t.test('a header holds a size above 8 GiB', async (t) => {
  const size = 9 * 2 ** 30
  const header = tarHeader({ ...file('/'), name: 'big', modified: 1, size })
  t.equal(listTar(512 + size, readerOf(header))[0].size, size)
})

t.test('an altered byte, a cut and an addition are refused wherever they are', async (t) => {
  const whole = await sampleArchive()
  const accepted = []
  for (let at = 0; at < whole.length; at += 13) {
    for (const bytes of [altered(whole, at), whole.subarray(0, at), whole.subarray(0, at - (at % 512))])
      await read(bytes).then(
        () => accepted.push(at),
        ({ code, message, hint }) =>
          (code === 'unreadable-file' && message.startsWith('x.tar ') && hint) || accepted.push(at),
      )
  }
  t.same(accepted, [])
  await t.rejects(read(altered(whole, whole.length - 1)), /cut off or altered/)
  await t.rejects(read(Buffer.concat([whole, Buffer.alloc(512)])), /cut off or altered/)
})

t.test('a whole archive is still refused for what it holds', async (t) => {
  for (const files of [
    [folder('/etc'), file('/etc/../a')],
    [folder('/etc'), folder('/etc/..')],
    [file('relative')],
    [file('/no/parent')],
    [link('/etc', '/root'), file('/etc/a')],
  ])
    await t.rejects(read(await sampleArchive({ files })), /is not a safe path/, files.at(-1).path)

  const body = (await sampleArchive()).subarray(0, -SEAL_BYTES)
  const [, etc, a] = listTar(body.length, readerOf(body))
  const spliced = (from, to, ...more) => sealed(Buffer.concat([body.subarray(0, from), ...more, body.subarray(to)]))
  const extra = tarEntry({ ...file('/'), name: 'files/etc/b', modified: 1 })
  await t.rejects(read(spliced(etc.offset, etc.offset, extra)), /"files\/etc\/b", which is not in its index/)
  await t.rejects(read(spliced(a.offset - 512, a.offset + 512)), /lacks a file/)
  await t.rejects(read(sealed(altered(body, a.offset))), /does not match its index/)
  await t.rejects(read(sealed(altered(body, 600))), /does not hold the snapshot/)
  await t.rejects(
    read(await sampleArchive({ snapshot: altered(sampleSnapshot(), 100) })),
    /does not match its checksum/,
  )
  await t.rejects(read(await sampleArchive({ cluster: '../x' })), /damaged index/)
  await t.rejects(read(await sampleArchive({ format: 2 })), { code: 'newer-format' })
})

t.test('an encrypted backup opens with its key alone, and leaves nothing in the clear', async (t) => {
  const state = ownState(t)
  const [{ identity, identityFile, recipient }, other] = [await ageKey(t), await ageKey(t)]
  const snapshot = sampleSnapshot(128 * 1024)
  const bytes = await sampleArchive({ recipient, snapshot })
  const path = saved(t, bytes)
  const backup = await openBackup(path, identityFile)
  t.same(readdirSync(state), [])
  t.ok(backup.snapshot.read(0, snapshot.length).equals(snapshot))
  backup.close()

  await t.rejects(openBackup(path), { code: 'usage', message: /is encrypted/ })
  await t.rejects(openBackup(path, other.identityFile), /No key in/)
  await t.rejects(openBackup(path, saved(t, recipient)), /has no line that starts with/)
  await t.rejects(openBackup(path, saved(t, identity.slice(0, -1))), {
    message: /^A key in \S+ is mistyped or incomplete.$/,
  })
  for (const bad of [bytes.subarray(0, 30), bytes.subarray(0, -1), altered(bytes, 150), altered(bytes, 70_000)])
    await t.rejects(openBackup(saved(t, bad), identityFile), { code: 'unreadable-file', message: /cut off or altered/ })
})

t.test('without its key, an encrypted backup is checked against its name', async (t) => {
  const path = await writeBackup(scratch(t), await ageKey(t))
  t.same(await verifyBackup(path), { checked: 'name' })
  await t.rejects(verifyBackup(saved(t, readFileSync(path))), { code: 'usage', hint: /--identity/ })
  writeFileSync(path, readFileSync(path).subarray(0, -1))
  await t.rejects(verifyBackup(path), /does not match the hash in its name/)
})

t.test("a plain snapshot is checked against etcd's checksum", async (t) => {
  const snapshot = sampleSnapshot()
  t.notOk(isArchive(saved(t, snapshot)))
  t.same(await verifyBackup(saved(t, snapshot)), { checked: 'snapshot' })
  await t.rejects(verifyBackup(saved(t, altered(snapshot, 100))), /does not match its checksum/)
  await t.rejects(verifyBackup(saved(t, snapshot.subarray(0, -32))), /does not end in a checksum/)
  await t.rejects(verifyBackup(saved(t, '')), /neither a backup nor a snapshot/)
  await t.rejects(verifyBackup(scratch(t)), /is a directory/)
})

t.test('a piece that comes late does not bring a discarded draft back', async (t) => {
  const dir = scratch(t)
  const download = new Download(join(dir, 'a'), [])
  download.write(0, Buffer.from('a'))
  download.discard()
  t.throws(() => download.write(1, Buffer.from('b')))
  t.same(readdirSync(dir), [])
})
