export interface Package {
  name: string
  arch: string
  version: string
}

export const DPKG_FORMAT = '${db:Status-Status} ${Package} ${Architecture} ${Version}\\n'
export const RPM_FORMAT = 'installed %{NAME} %{ARCH} %{EPOCHNUM}:%{VERSION}-%{RELEASE}\\n'

/** The packages that have one of these statuses, from a listing in either format above. */
export function parsePackages(listing: string, statuses = ['installed']): Package[] {
  return listing.split('\n').flatMap((line) => {
    const [status = '', name = '', arch = '', version = ''] = line.split(' ')
    return statuses.includes(status) ? [{ name, arch, version }] : []
  })
}

export interface AptStep {
  action: 'install' | 'upgrade' | 'remove' | 'configure'
  name: string
}

/** What `apt-get --simulate` would do. A package that it installs is not listed again as configured. */
export function parseAptSimulation(output: string): AptStep[] {
  const steps = new Map<string, AptStep>()
  for (const [, verb, name = '', old] of output.matchAll(/^(Inst|Remv|Purg|Conf) (\S+)( \[[^\]\n]+\])?/gm)) {
    const action = verb === 'Inst' ? (old ? 'upgrade' : 'install') : verb === 'Conf' ? 'configure' : 'remove'
    if (!steps.has(name)) steps.set(name, { action, name })
  }
  return [...steps.values()]
}
