// The kernel's tables in /proc/net.
import { endianness } from 'node:os'
import { numberToIp } from '#lib/ip.ts'
import { parseAddress } from './address.ts'

export interface Socket {
  address: string
  port: number
  remotePort: number
  state: 'listening' | 'established' | 'other'
}

export interface Route {
  device: string
  /** The first address of its range. */
  destination: string
  isDefault: boolean
  hasGateway: boolean
}

const STATES: Record<string, Socket['state']> = { '0A': 'listening', '01': 'established' }

/** Of tcp, tcp6, udp or udp6. A line that is cut short is left out. */
export function parseSockets(text: string): Socket[] {
  return [...text.matchAll(/^ *\d+: (\w+):(\w+) \w+:(\w+) (\w\w) /gm)].map(([, address, port, remote, state]) => ({
    address: addressOf(address!),
    port: parseInt(port!, 16),
    remotePort: parseInt(remote!, 16),
    state: STATES[state!] ?? 'other',
  }))
}

/** IPv4's main table. Of several routes to one range, the kernel lists first the one that it uses. */
export function parseRoutes(text: string): Route[] {
  const rows = text.matchAll(/^(\S+)\t(\w{8})\t(\w{8})\t(?:\w+\t){4}(\w{8})\t/gm)
  return [...rows].map(([, device, destination, gateway, mask]) => ({
    device: device!,
    destination: addressOf(destination!),
    isDefault: Number(mask) === 0,
    hasGateway: Number(gateway) !== 0,
  }))
}

/** Each four bytes are in the machine's own order. */
export function addressOf(hex: string): string {
  const bytes = Buffer.from(hex, 'hex')
  if (endianness() === 'LE') bytes.swap32()
  return parseAddress(numberToIp(BigInt(`0x${bytes.toString('hex')}`), bytes.length === 4 ? 32 : 128))!.text
}
