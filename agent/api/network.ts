import { X509Certificate } from 'node:crypto'
import type { DialOutcome } from '#protocol/network.ts'

export interface LocalAddress {
  address: string
  interface: string
  family: 4 | 6
  prefix: number
}

export interface Network {
  /** Those of every interface that is up, loopback included. */
  addresses: () => LocalAddress[]
  canConnect: (host: string, port: number, seconds: number) => Promise<boolean>
  /** The same, and how it fails. */
  dial: (host: string, port: number, seconds: number) => Promise<DialOutcome>
  /** Asks this DNS server for a name. Gives true for an address, or else a code such as ETIMEOUT or ENOTFOUND. */
  askDns: (server: string, name: string, seconds: number) => Promise<true | string>
  /** As the host's programs resolve it, so /etc/hosts counts. None if the name is unknown. */
  resolve: (name: string) => Promise<string[]>
  /** Whatever is served there, unverified. */
  servedCertificate: (host: string, port: number) => Promise<X509Certificate>
  /** A GET without credentials. The server is verified only if `ca` is given, and then as `servername` if that is. */
  probe: (url: string, options: ProbeOptions) => Promise<HttpAnswer>
}

export interface ProbeOptions {
  ca?: string | Buffer
  servername?: string
  seconds: number
}

export interface HttpAnswer {
  status: number
  body: string
  /** The seconds of its Retry-After header. */
  retryAfter?: number
}
