import { connect } from 'node:net'

const MOST_CHARACTERS = 1 << 20

/** What a TCP port sends unasked, until it is `enough` or the seconds are up. Undefined if it cannot be reached. */
export function readGreeting(
  host: string,
  port: number,
  seconds: { connect: number; read: number },
  enough: (text: string) => boolean,
): Promise<string | undefined> {
  return new Promise((resolve) => {
    let text: string | undefined
    const socket = connect({ host, port }).setEncoding('utf8')
    let timer = setTimeout(() => socket.destroy(), seconds.connect * 1000)
    const take = (piece: string) => {
      text = (text ?? '') + piece
      if (enough(text) || text.length > MOST_CHARACTERS) socket.destroy()
    }
    socket.on('connect', () => {
      clearTimeout(timer)
      timer = setTimeout(() => socket.destroy(), seconds.read * 1000)
      take('')
    })
    socket.on('data', take)
    socket.on('error', () => socket.destroy())
    socket.on('close', () => {
      clearTimeout(timer)
      resolve(text)
    })
  })
}
