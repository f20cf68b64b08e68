import { setTimeout as sleep } from 'node:timers/promises'
import { refuse } from '#lib/errors.ts'
import type { Host } from '../api/host.ts'

const DISCARD_PORT = 9
/** The kernel trusts an old entry for 5 s, and then asks for 3 s. */
const LONGEST_MS = 12_000

/**
 * The hardware address of whoever answers ARP for this address, which no firewall there can hide. False if nobody does,
 * and undefined if the kernel did not ask: the address must be routed straight to that interface.
 */
export async function askNeighbour(host: Host, name: string, address: string): Promise<string | false | undefined> {
  const deadline = Date.now() + LONGEST_MS
  let wasAsked = false
  while (Date.now() < deadline) {
    if (!wasAsked) await host.network().dial(address, DISCARD_PORT, 0.2)
    const { stdout } = await host.query(['ip', '-4', 'neigh', 'show', address, 'dev', name])
    if (/REACHABLE|PERMANENT/.test(stdout)) return /lladdr (\S+)/.exec(stdout)?.[1]
    if (/FAILED/.test(stdout)) return false
    if (!stdout.trim()) return wasAsked ? false : undefined
    wasAsked = !/STALE/.test(stdout)
    await sleep(200)
  }
  return undefined
}

export function refuseTaken(address: string, owner: string): never {
  refuse(`${address} is in use by the machine ${owner}`, 'Choose another address, or free that one.')
}
