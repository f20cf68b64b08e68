import type { Host, PlannerArgs } from '#agent/api/plan.ts'
import { addressOf } from '#agent/formats/proc-net.ts'
import { failure } from '#lib/errors.ts'
import type * as specs from './spec.ts'

/** In the order of the kernel's numbers for them, from 1. */
const STATES = ['ESTABLISHED', 'SYN_SENT', 'SYN_RECV', 'FIN_WAIT1', 'FIN_WAIT2', 'TIME_WAIT']

/** Gives a function that tells whether anything is still connected to the task's port. */
export async function watchConnections(args: PlannerArgs<typeof specs.waitFor>, { files, network }: Host) {
  const resolve = async (name: string) => {
    const addresses = await network().resolve(name)
    if (addresses.length === 0) throw failure(`${name} has no address`, 'Check the name, or give its address.')
    return addresses
  }
  const own = await resolve(args.host)
  const excluded = (await Promise.all((args.exclude_hosts ?? []).map(resolve))).flat()
  const states = args.active_connection_states.map((state) => STATES.indexOf(state) + 1)
  const plain = (hex: string) => addressOf(hex.replace(/^0{16}FFFF0000/, ''))
  const isOwn = (address: string) => own.includes(address) || own.includes(address.includes(':') ? '::' : '0.0.0.0')
  return () => {
    const tables = ['tcp', 'tcp6'].map((table) => files.readText(`/proc/net/${table}`) ?? '').join('')
    return [...tables.matchAll(/^ *\d+: (\w+):(\w+) (\w+):\w+ (\w\w) /gm)].some(
      ([, local, port, remote, state]) =>
        parseInt(port!, 16) === args.port &&
        states.includes(parseInt(state!, 16)) &&
        isOwn(plain(local!)) &&
        !excluded.includes(plain(remote!)),
    )
  }
}
