// What the kernel has of an interface, as `ip` tells it.
import type { Host } from '#agent/api/plan.ts'
import { failure } from '#lib/errors.ts'

interface HeldAddress {
  interface: string
  label?: string
  address: string
  prefix: number
  /** It has a lifetime, as a lease does. */
  dynamic: boolean
}

export async function findHeld(host: Host, address: string): Promise<HeldAddress | undefined> {
  const [line] = await ip(host, '-o', 'addr', 'show', 'to', `${address}/32`)
  const [, name, prefix, flags = '', label] =
    /^\d+: (\S+) +inet \S+?(?: peer \S+?)?\/(\d+) (.*?)(\S+?) *\\/.exec(line ?? '') ?? []
  if (!name) return undefined
  const dynamic = flags.split(' ').includes('dynamic')
  return { interface: name, label: label === name ? undefined : label, address, prefix: Number(prefix), dynamic }
}

/** Each as the words that `ip route replace` takes. */
export async function readRoutes(host: Host, name: string): Promise<string[][]> {
  const lines = await ip(host, 'route', 'show', 'dev', name)
  return lines.map((line) => [...line.split(/\s+/).filter((word) => word !== 'linkdown'), 'dev', name])
}

export function wordAfter(key: string, route: string[] | undefined): string | undefined {
  return route?.includes(key) ? route[route.indexOf(key) + 1] : undefined
}

async function ip(host: Host, ...words: string[]): Promise<string[]> {
  const { rc, stdout, stderr } = await host.query(['ip', '-4', ...words])
  if (rc !== 0) throw failure(`\`ip ${words.join(' ')}\` failed: ${stderr.trim()}`, 'Check that iproute2 is installed.')
  return stdout.split('\n').flatMap((line) => line.trim() || [])
}
