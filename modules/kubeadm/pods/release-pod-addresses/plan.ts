import { setTimeout as sleep } from 'node:timers/promises'
import type { Change, Host, Planner } from '#agent/api/plan.ts'
import { findLeaked, readAddressPool, type Reservation } from '#agent/kubeadm/pod-addresses.ts'
import { isError, messageOf, refuse } from '#lib/errors.ts'
import type * as specs from './spec.ts'

/** Between two plugins of a starting pod, nothing shows for an instant that its reservation is wanted. */
const SETTLING_MS = 2000
/** A reservation that is older than this needs no second look. */
const SETTLED_MS = 300_000

export const releasePodAddresses: Planner<typeof specs.releasePodAddresses> = async (_args, host) => {
  const leaked = await findSettledLeaks(host)
  return {
    changes: leaked.map(({ path }): Change => ({ kind: 'remove', path })),
    unverified: leaked.length > 0 ? ['that waiting pods start: kubelet tries them again by itself'] : [],
    result: { released: leaked.map(({ address }) => address) },
  }
}

async function findSettledLeaks(host: Host): Promise<Reservation[]> {
  const first = await look(host)
  if (first.every(({ modified }) => Date.now() - modified > SETTLED_MS)) return first
  await sleep(SETTLING_MS)
  const seen = new Set(first.map((each) => JSON.stringify(each)))
  return (await look(host)).filter((each) => seen.has(JSON.stringify(each)))
}

async function look(host: Host): Promise<Reservation[]> {
  const pool = readAddressPool(host)
  if (!pool?.addresses.length) return []
  return findLeaked(host, pool).catch((error: unknown) => {
    if (!isError(error, 'api-error', 'timeout')) throw error
    return refuse(
      `Only the runtime knows which addresses are in use, and it does not answer. ${messageOf(error)}`,
      'Repair it first. `nodemend doctor` says what is wrong with it.',
    )
  })
}
