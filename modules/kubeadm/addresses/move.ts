import type { Addressing } from '#protocol/network.ts'

/** One interface's way from an IPv4 address to another. Runs store it for their rollback. */
export interface AddressMove {
  interface: string
  /** The alias that the address has, such as `eth0:1`. */
  label?: string
  from: Addressing
  to: Addressing
}
