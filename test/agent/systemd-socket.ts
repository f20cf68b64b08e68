import { once } from 'node:events'
import { createServer } from 'node:net'
import { join } from 'node:path'
import t from 'tap'
import { escapeLabel } from '#agent/formats/dbus.ts'
import { askSystemd } from '#agent/os/systemd-socket.ts'
import { scratch } from '../support/tree.ts'

// test/cluster/ansible.test.ts has the real systemd answer.

const [RETURN, ERROR, SIGNAL] = [2, 3, 4]
const ACCEPTED = 'OK 0123abcd\r\n'

/** Its header fields are five bytes, and so need padding. */
function message(type, text) {
  const bytes = Buffer.alloc(24 + 8 + text.length + 1)
  bytes.set([0x6c, type, 0, 1, 8 + text.length + 1])
  bytes.writeUInt32LE(5, 12)
  bytes.set([1, 0x73, 0, 0, text.length, 0, 0, 0, ...Buffer.from(text)], 24)
  return bytes
}

async function ask(t, greeting, ...pieces) {
  const path = join(scratch(t), 'private')
  const server = createServer((socket) => {
    socket.on('error', () => {})
    socket.once('data', () => {
      socket.write(greeting)
      socket.once('data', async () => {
        for (const piece of pieces) await new Promise((resolve) => socket.write(piece, resolve))
        socket.end()
      })
    })
  })
  t.teardown(() => server.close())
  await once(server.listen(path), 'listening')
  return askSystemd('kubelet.service', ['LoadState', 'UnitFileState'], path)
}

t.test('answers are found among signals, however they are cut', async (t) => {
  const stream = Buffer.concat([message(RETURN, 'loaded'), message(SIGNAL, 'news'), message(RETURN, '')])
  const bytes = [...stream].map((byte) => Buffer.from([byte]))
  for (const pieces of [[stream], bytes])
    t.same(await ask(t, ACCEPTED, ...pieces), { LoadState: 'loaded', UnitFileState: '' })
})

t.test('whatever goes wrong is left to systemctl', async (t) => {
  t.equal(await ask(t, 'REJECTED\r\n'), undefined)
  t.equal(await ask(t, ACCEPTED, message(RETURN, 'loaded'), message(ERROR, 'no')), undefined)
  t.equal(await ask(t, ACCEPTED, message(RETURN, 'loaded')), undefined)
  t.equal(await ask(t, ACCEPTED, Buffer.alloc(64, 'garbage')), undefined)
  t.equal(await askSystemd('a.service', ['LoadState'], join(scratch(t), 'none')), undefined)
})

t.equal(escapeLabel('9p-getty@tty_1.service'), '_39p_2dgetty_40tty_5f1_2eservice')
