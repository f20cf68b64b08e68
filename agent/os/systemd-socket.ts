import { connect } from 'node:net'
import { decodeAnswers, encodeGet, escapeLabel } from '../formats/dbus.ts'

const PRIVATE_SOCKET = '/run/systemd/private'
/** `30` is root's user id, as text, in hex. */
const GREETING = '\0AUTH EXTERNAL 30\r\nBEGIN\r\n'
const PATIENCE_MS = 2000

/**
 * Asks systemd over the socket that systemctl uses for root, at a fraction of the cost of that program. The properties
 * must be strings. Undefined for whatever goes wrong, so that systemctl can say what that is.
 */
export function askSystemd(unit: string, names: string[], path = PRIVATE_SOCKET) {
  const object = `/org/freedesktop/systemd1/unit/${escapeLabel(unit)}`
  const calls = names.map((name, index) => encodeGet(index + 1, object, 'org.freedesktop.systemd1.Unit', name))
  return new Promise<Record<string, string> | undefined>((resolve) => {
    const socket = connect(path)
    const timer = setTimeout(() => finish(), PATIENCE_MS)
    const finish = (values?: string[]) => {
      resolve(values && Object.fromEntries(names.map((name, index) => [name, values[index]!])))
      clearTimeout(timer)
      socket.destroy()
    }
    let received = Buffer.alloc(0)
    const take = (piece: Buffer) => {
      received = Buffer.concat([received, piece])
      try {
        const values = decodeAnswers(received)
        if (values.length === names.length) finish(values)
      } catch {
        finish()
      }
    }
    socket.on('error', () => finish()).on('close', () => finish())
    // systemd may leave calls unread that arrive together with the greeting.
    socket.once('data', (answer: Buffer) => {
      const [accepted] = /^OK \w+\r\n/.exec(answer.toString('latin1')) ?? []
      if (!accepted) return finish()
      socket.on('data', take).write(Buffer.concat(calls))
      take(answer.subarray(accepted.length))
    })
    socket.write(GREETING)
  })
}
