import { readFileSync } from 'node:fs'
import { gunzipSync } from 'node:zlib'
import fc from 'fast-check'
import t from 'tap'
import { removeIniOption, setIniOption } from '#agent/formats/ini.ts'
import { putLine, removeLines } from '#agent/formats/lines.ts'
import { parseLocalTime } from '#agent/formats/local-time.ts'
import { putBlock } from '#agent/formats/marked-block.ts'
import { formatMode, resolveMode } from '#agent/formats/mode.ts'
import { readZip } from '#agent/formats/zip.ts'
import { NodemendError } from '#lib/errors.ts'
import { compileGlob } from '#lib/glob.ts'
import { readTar } from '#lib/tar.ts'

const SEEDED = { seed: 5, numRuns: 300 }
const INI = { exclusive: true, modify_inactive_option: true, section: 's', option: 'k', values: ['2'] }
const MARKERS = { begin: '# BEGIN', end: '# END' }
const archive = (name) => readFileSync(new URL(`../../ansible/cases/files/${name}`, import.meta.url))

t.test('modes', async (t) => {
  for (const [mode, current, expected, isDirectory] of [
    ['640', 0o777, '0640'],
    ['a=r,u+w', 0o7777, '0644'],
    ['=rwx', 0, '0755'],
    ['a+X', 0o644, '0644'],
    ['a+X', 0o744, '0755'],
    ['a+X', 0o600, '0711', true],
    ['go=u-w', 0o700, '0755'],
    ['ug+s,+t', 0o755, '7755'],
  ]) {
    t.equal(formatMode(resolveMode(mode, { current, isDirectory, umask: 0o022 })), expected, mode)
  }
})

t.test('globs and times', async (t) => {
  const matching = (glob) => ['a.b', '.b', 'a-b', 'a]', '[a'].filter((name) => compileGlob(glob).test(name))
  t.same(['*.b', 'a[!.]b', 'a[]]', '[a', '[z-a]*'].map(matching), [['a.b', '.b'], ['a-b'], ['a]'], ['[a'], []])
  t.equal(parseLocalTime('202402291304.05', '%Y%m%d%H%M.%S'), new Date(2024, 1, 29, 13, 4, 5).getTime() / 1000)
  t.equal(parseLocalTime('2023-02-29', '%Y-%m-%d'), undefined)
})

t.test('an edit touches only the lines that it must', async (t) => {
  t.equal(putLine('a', { line: 'b', insertafter: '^a' }).text, 'a\nb\n')
  t.equal(putLine('a\nx\nb\n', { line: 'b', insertafter: '^a', firstmatch: true }).text, 'a\nx\nb\n')
  t.equal(putBlock('a', { ...MARKERS, block: '' }), 'a')
  t.equal(putBlock('# BEGIN\r\nx\r\n# END\r\nz\r\n', { ...MARKERS, block: '' }), 'z\r\n')
  t.equal(setIniOption('\uFEFF[s]\r\nk = 1\r\nlast=1', INI).text, '\uFEFF[s]\r\nk = 2\r\nlast=1')
  t.equal(setIniOption('[s]\nk = 2', INI).text, '[s]\nk = 2')
  t.equal(setIniOption('[s]\nk = 3\n# k = 1\n', INI).text, '[s]\nk = 2\n# k = 1\n')
  t.equal(setIniOption('\uFEFFk = 1\n', { ...INI, section: undefined }).text, '\uFEFFk = 2\n')
})

t.test('edits settle at once, and can be taken out again', async (t) => {
  const line = fc.constantFrom('', 'a', 'a = 1', '[s]', '[t]', '# k = 1', 'k=1', 'k = 2', 'k', ' k = 3', 'é')
  const text = fc
    .tuple(fc.array(line), fc.constantFrom('\n', '\r\n'), fc.boolean())
    .map(([lines, end, isEnded]) => lines.join(end) + (isEnded ? end : ''))
  const position = fc.constantFrom({}, { insertafter: '^a' }, { insertbefore: '^k' }, { insertbefore: 'BOF' })
  const edits = (at) => [
    [(old) => putLine(old, { line: 'new', ...at }).text, (old) => removeLines(old, { line: 'new' }).text],
    [(old) => putBlock(old, { ...MARKERS, block: 'new', ...at }), (old) => putBlock(old, { ...MARKERS, block: '' })],
    [(old) => setIniOption(old, { ...INI, values: ['new'] }).text, (old) => removeIniOption(old, INI).text],
  ]
  const holds = (before, at) =>
    edits(at).every(([put, remove]) => {
      const after = put(before)
      return after.split('new').length === 2 && put(after) === after && !remove(after).includes('new')
    })
  t.doesNotThrow(() => fc.assert(fc.property(text, position, holds), SEEDED))
})

t.test('a damaged archive is read or refused, and never crashes its reader', async (t) => {
  for (const [read, bytes] of [
    [readTar, archive('bundle.tar')],
    [readTar, gunzipSync(archive('bundle.tar.gz'))],
    [readZip, archive('bundle.zip')],
  ]) {
    const survives = (at, byte, isCut) => {
      try {
        return Array.isArray(read(isCut ? bytes.subarray(0, at) : Buffer.from(bytes).fill(byte, at, at + 1)))
      } catch (error) {
        return error instanceof NodemendError
      }
    }
    t.doesNotThrow(() => fc.assert(fc.property(fc.nat(bytes.length - 1), fc.nat(255), fc.boolean(), survives), SEEDED))
  }
  const zip = archive('bundle.zip')
  t.throws(() => readZip(Buffer.from(zip).fill('X', zip.indexOf('read me'), zip.indexOf('read me') + 1)), /checksum/)
})
