import { NodemendError } from '../../../protocol/errors.ts'
import type { trustHostKey as spec } from '../../../protocol/modules/addresses.ts'
import type { Action } from '../action.ts'

export const trustHostKey: Action<typeof spec> = async ({ node, mapping, patient }, { connection, host, check }) => {
  const { provisional } = await connection()
  if (!provisional) return { result: {} }
  const hint = 'Check which machine has this address. If it is the right one, set previous_ip to its old address.'
  if (shortName(node.name) !== shortName(host)) {
    throw new NodemendError(
      'host-key',
      `The host key is known under another address, and the machine is the node ${node.name}`,
      { hint },
    )
  }
  const old = [...mapping.pairs, ...(node.saved?.pairs ?? [])]
    .filter((pair) => pair.node === node.name)
    .map(({ from }) => from)
  const proof = old.find(provisional.knownAs)
  if (proof) {
    provisional.pin()
    return { result: {}, message: `its host key is the one that known_hosts has for ${proof}` }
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
