import { findLeaked, readAddressPool } from '#agent/kubeadm/pod-addresses.ts'
import { within } from '#lib/stopping.ts'
import { defineCollector, NODES, RUNTIME_SECONDS } from '../collector.ts'

/** Where only the Node tells the range, it is taken to be no smaller than a /26. */
const SMALLEST_SIZE = 61

/** Present once half of the node's addresses are reserved. Other checks tell of a runtime that does not answer. */
export const podAddresses = defineCollector({ on: NODES }, async ({ host }) => {
  const pool = readAddressPool(host)
  if (!pool || pool.taken < (pool.size ?? SMALLEST_SIZE) / 2) return undefined
  const leaked = await within(RUNTIME_SECONDS, findLeaked(host, pool)).catch(() => undefined)
  return leaked && { folder: pool.folder, size: pool.size, taken: pool.taken, leaked: leaked.length }
})
