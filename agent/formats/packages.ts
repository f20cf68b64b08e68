// What dpkg, apt, rpm and dnf print.

export interface Package {
  name: string
  arch: string
  version: string
}

export interface ListedPackage extends Package {
  /** In dpkg's words. */
  status: string
  section?: string
}

export const DPKG_FORMAT = '${db:Status-Status} ${Package} ${Architecture} ${Version} ${Section}\\n'
export const RPM_FORMAT = 'installed %{NAME} %{ARCH} %|EPOCH?{%{EPOCH}:}|%{VERSION}-%{RELEASE}\\n'

/** From a listing in either format above. */
export function parsePackages(listing: string): ListedPackage[] {
  return listing.split('\n').flatMap((line) => {
    const [status = '', name, arch = '', version = '', section] = line.split(' ')
    return name ? [{ status, name, arch, version, section }] : []
  })
}

/** What a transaction does to one package. */
export interface Step extends Package {
  action: 'install' | 'upgrade' | 'downgrade' | 'remove' | 'configure'
}

/** What `apt-get --simulate` would do. A package that it installs is not listed again as configured. */
export function parseAptSimulation(output: string): Step[] {
  const steps = new Map<string, Step>()
  const lines = output.matchAll(/^(Inst|Remv|Purg|Conf) (\S+)( \[[^\]\n]+\])?(?: \((\S+) .*?\[([\w-]+)\]\))?/gm)
  for (const [, verb, name = '', old, version = '', arch = ''] of lines) {
    const action = verb === 'Inst' ? (old ? 'upgrade' : 'install') : verb === 'Conf' ? 'configure' : 'remove'
    if (!steps.has(name)) steps.set(name, { action, name, arch, version })
  }
  return [...steps.values()]
}

/** The origin of each installed package, from what `apt-cache policy` says of the lists and of the packages. */
export function parseOrigins(lists: string, packages: string): Map<string, string> {
  const releases = [...lists.matchAll(/^ *-?\d+ (.+)\n +release (?:.*,)?o=([^,\n]*)/gm)]
  const origins = new Map(releases.map(([, list, origin]) => [list, origin]))
  const installed = packages.matchAll(/^(\S+):\n(?: .*\n)*? \*\*\* .*\n +-?\d+ (.+)/gm)
  return new Map([...installed].map(([, name, list]) => [name!, origins.get(list) ?? '']))
}

const DNF_ACTIONS: Record<string, Step['action']> = {
  Installing: 'install',
  Upgrading: 'upgrade',
  Updating: 'upgrade',
  Downgrading: 'downgrade',
  Removing: 'remove',
}

/** The table that dnf, dnf5 and yum print before they ask. A long name may have a line to itself. */
export function parseDnfTransaction(output: string): Step[] {
  return [...output.matchAll(/^(\w+)[\w /]*:\n((?: .*\n)+)/gm)].flatMap(([, heading, rows]) => {
    const action = DNF_ACTIONS[heading!]
    if (!action) return []
    const own = rows!.matchAll(/^ (\S+)\s+(\w+)\s+(?:0:)?(\S+-\S+)\s+\S+\s+[\d.]+ /gm)
    const replaced = action === 'install' ? rows!.matchAll(/^ +replacing +(\S+)[. ] *(\w+) +(?:0:)?(\S+-\S+)/gm) : []
    const steps = (found: Iterable<string[]>, as: Step['action']) =>
      [...found].map(([, name = '', arch = '', version = '']) => ({ action: as, name, arch, version }))
    return [...steps(own, action), ...steps(replaced, 'remove')]
  })
}

/** The full name of an RPM package. */
export function labelOf({ name, version, arch }: Package): string {
  return `${name}-${version}.${arch}`
}

export function splitRpmVersion(full: string): { epoch?: string; version?: string; release?: string } {
  return { .../^(?:(?<epoch>\d+):)?(?<version>[^-]*)(?:-(?<release>.*))?$/.exec(full)?.groups }
}
