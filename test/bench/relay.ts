// `relay.ts MILLISECONDS ADDRESS:PORT...`: a slow line to each sshd, for kernels without netem.
// It prints its ports, and then for each line of input the round trips of the connections since the last.
import { once } from 'node:events'
import { connect, createServer, type AddressInfo, type Socket } from 'node:net'
import { createInterface } from 'node:readline'

const [latency, ...addresses] = process.argv.slice(2)
const connections: { roundTrips: number }[] = []

console.log(JSON.stringify(await Promise.all(addresses.map(listenFor))))
createInterface(process.stdin)
  .on('line', () => console.log(JSON.stringify(connections.splice(0).map(({ roundTrips }) => roundTrips))))
  .on('close', () => process.exit())

async function listenFor(address: string): Promise<number> {
  const [host, port] = address.split(':')
  const server = createServer({ noDelay: true }, (client) =>
    relay(client, connect({ host, port: Number(port), noDelay: true })),
  )
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return (server.address() as AddressInfo).port
}

/** A round trip is complete when the host's bytes arrive after it has had bytes that were sent since the one before. */
function relay(client: Socket, host: Socket): void {
  const connection = { roundTrips: 0 }
  let asked = 0
  connections.push(connection)
  delay(client, host, () => {
    const trip = connection.roundTrips + 1
    return () => (asked = trip)
  })
  delay(host, client, () => {
    const answered = asked
    return () => (connection.roundTrips = answered)
  })
}

/** `depart` is called as a piece sets out, and what it gives as the piece arrives. */
function delay(from: Socket, to: Socket, depart: () => () => void): void {
  const later = (act: () => void) => setTimeout(act, Number(latency) / 2)
  from.on('data', (piece) => {
    const arrive = depart()
    later(() => (arrive(), to.write(piece)))
  })
  from.on('error', () => {}).on('close', () => later(() => to.end()))
}
