import type { Action } from '#controller/run/executor/action.ts'
import { NodemendError } from '#lib/errors.ts'
import type * as specs from './spec.ts'

export const trustHostKey: Action<typeof specs.trustHostKey> = async ({ node, mapping, patient }, context) => {
  const { connection, host, check } = context
  const { provisional } = await connection()
  if (!provisional) return { result: {} }
  const hint = 'Check which machine has this address. If it is the right one, set previous_ip to its old address.'
  if (shortName(node.name) !== shortName(host)) {
    const message = `The host key is known under another address, and the machine is the node ${node.name}`
    throw new NodemendError('host-key', message, { hint })
  }
  const old = [...mapping.pairs, ...(node.saved?.pairs ?? [])]
    .filter((pair) => pair.node === node.name)
    .map(({ from }) => from)
  const knownAt = old.find(provisional.knownAs)
  if (knownAt) {
    provisional.pin()
    return { result: {}, message: `its host key is the one that known_hosts has for ${knownAt}` }
  }
  // Only the cluster may know a worker's old address, and the API is not back yet.
  if (old.length === 0 && !node.control_plane && (patient || check)) return { result: {} }
  const known =
    old.length > 0
      ? `not under ${old.join(' or ')}, which ${node.name} had`
      : `the old address of ${node.name} is not known`
  throw new NodemendError('host-key', `The host key is known under another address, but ${known}`, { hint })
}

function shortName(name: string): string {
  return /^[\d.]+$/.test(name) ? name : name.toLowerCase().split('.')[0]!
}
