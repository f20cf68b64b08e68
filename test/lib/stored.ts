import { spawnSync } from 'node:child_process'
import { readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { lockHolder, takeLock } from '#lib/pid-lock.ts'
import { LogWriter, readLog, readStored } from '#lib/stored.ts'
import { scratch } from '../support/tree.ts'

const asItIs = (value) => value

function append(path, ...records) {
  const log = new LogWriter(path, 1)
  for (const record of records) log.append(record)
  log.close()
}

t.test('a log that is cut at any byte opens, and can be added to', async (t) => {
  const path = join(scratch(t), 'run/log')
  const records = [{ text: 'é' }, { text: 'two' }]
  append(path, ...records)
  t.same([statSync(path).mode & 0o777, statSync(join(path, '..')).mode & 0o777], [0o600, 0o700])
  const whole = readFileSync(path)
  for (let length = 0; length <= whole.length; length++) {
    const cut = whole.subarray(0, length)
    const kept = records.filter((record) => cut.includes(`${JSON.stringify(record)}\n`))
    writeFileSync(path, cut)
    const read = readLog(path, 1, asItIs)
    append(path, { text: 'more' })
    t.same([read, readLog(path, 1, asItIs)], [kept, [...kept, { text: 'more' }]])
  }
})

t.test('newer or damaged state is refused with its place', async (t) => {
  const dir = scratch(t, { newer: '{"format":2}\n', damaged: '{"format":1}\n{"a\n{}\n', 'lock/1': '{"format":2}' })
  for (const read of [readLog, readStored])
    t.throws(() => read(join(dir, 'newer'), 1, asItIs), { code: 'newer-format' })
  t.throws(() => takeLock(join(dir, 'lock'), null), { code: 'newer-format' })
  t.throws(() => readLog(join(dir, 'damaged'), 1, asItIs), { code: 'unreadable-file', place: { line: 2 } })
})

t.test('a value that its parser refuses is named with its line', async (t) => {
  const dir = scratch(t, { log: '{"format":1}\n{"text":"a"}\n{"text":2}\n', file: '{"format":1}' })
  const parse = ({ text }) => (typeof text === 'string' ? text : undefined)
  t.throws(() => readLog(join(dir, 'log'), 1, parse), { code: 'unreadable-file', place: { file: /log$/, line: 3 } })
  t.throws(() => readStored(join(dir, 'file'), 1, parse), { code: 'unreadable-file', hint: /Restore the file/ })
})

t.test('a lock file that names no process holds nothing', async (t) => {
  for (const processes of [undefined, 'me', [null], [{ pid: String(process.pid) }], [{ pid: -1 }]])
    t.notOk(lockHolder(scratch(t, { 1: JSON.stringify({ format: 1, processes }) })), JSON.stringify(processes))
})

t.test('a lock is held while its holder or a child of it lives', async (t) => {
  const dir = scratch(t)
  const { lock } = takeLock(dir, 'first')
  t.match(takeLock(dir, 'second'), { holder: { note: 'first' } })
  const [alive] = lockHolder(dir).processes
  lock.release()
  lock.update('too late')
  t.notOk(lockHolder(dir))

  const dead = { pid: spawnSync('true').pid }
  const leave = (...processes) => writeFileSync(join(dir, '7'), JSON.stringify({ format: 1, processes }))
  leave(dead, alive)
  t.ok(lockHolder(dir))
  leave(dead, { ...alive, birth: 'another process with that id' })
  t.ok(takeLock(dir, 'heir').lock)
})
