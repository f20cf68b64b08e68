// Which checks were made where. A check passes on a host that it does not concern, so nothing here says that it passed there.

export interface Coverage {
  hosts: HostCoverage[]
  /** The checks that were made on every host that was examined. */
  checked: string[]
}

export interface HostCoverage {
  host: string
  /** What doctor took it for. */
  role?: string
  isExamined: boolean
  notChecked: string[]
}

export function coverageOf(checks: string[], hosts: HostCoverage[]): Coverage {
  const examined = hosts.filter(({ isExamined }) => isExamined)
  const lacking = new Set(examined.flatMap(({ notChecked }) => notChecked))
  return { hosts, checked: examined.length > 0 ? checks.filter((check) => !lacking.has(check)) : [] }
}
