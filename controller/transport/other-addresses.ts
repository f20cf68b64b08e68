// Finds a host whose address a run is changing.
import { unique } from '#lib/data.ts'
import { isError } from '#lib/errors.ts'
import { resolveEndpoint } from './config/endpoint.ts'
import type { SshOption } from './config/ssh-options.ts'
import type { Target } from './config/target.ts'
import type { ConnectHooks, Connection } from './connection.ts'
import { knownName } from './host-keys/known-hosts.ts'
import { connect } from './index.ts'

/** Tries `first`, then the host's own address, then its other ones. If none lets it in, the first error stands. */
export async function connectAnywhere(target: Target, hooks: ConnectHooks, first?: string): Promise<Connection> {
  const { otherAddresses = [], connection } = target
  if (connection === 'local' || (!first && otherAddresses.length === 0)) return connect(target, hooks)
  const own = resolveEndpoint(target).address
  const errors: unknown[] = []
  for (const address of unique([first ?? own, own, ...otherAddresses])) {
    try {
      return await connect(targetAt(target, address), hooks)
    } catch (error) {
      // Another machine may have taken over an address that the host has left.
      if (!isError(error, 'unreachable', 'host-key')) throw error
      errors.push(error)
    }
  }
  throw errors[0]
}

/** Only what is dialled differs: ssh_config applies as before, and the host must show the key that it is known by. */
export function targetAt(target: Target, address: string): Target {
  const endpoint = resolveEndpoint(target)
  if (address === endpoint.address) return target
  const options: SshOption[] = [
    ['hostname', address],
    ['hostkeyalias', endpoint.word('hostkeyalias') ?? knownName(endpoint.address, endpoint.port)],
    ['stricthostkeychecking', 'yes'],
  ]
  return { ...target, moved: false, options: [...options, ...target.options] }
}
