import { badArguments } from '#lib/errors.ts'
import * as basics from './basics.ts'
import { dateTime } from './date-time.ts'
import { distribution, lsb } from './distribution.ts'
import { firmware, memory, processors } from './hardware.ts'
import * as kernel from './kernel.ts'
import { lvm } from './lvm.ts'
import { network } from './network.ts'
import { python } from './python.ts'
import type { Collector } from './source.ts'
import { devices, fibreChannel, iscsi, mounts, nvme } from './storage.ts'
import { virtual } from './virtual.ts'

interface Subset {
  /** The names of facts that ask for it too. */
  holds?: RegExp
  /** The subsets that come with it. */
  brings?: string[]
  fromFiles?: Collector[]
  live?: Collector[]
}

const MIN: Record<string, Subset> = {
  python: { live: [python] },
  platform: {
    holds: /^(?:system$|kernel|machine|architecture|python_version)/,
    brings: ['python'],
    fromFiles: [basics.platform],
    live: [kernel.runningKernel],
  },
  distribution: { holds: /^(?:distribution_|os_family)/, fromFiles: [distribution] },
  lsb: { fromFiles: [lsb] },
  pkg_mgr: { brings: ['distribution'], fromFiles: [basics.packageManager] },
  service_mgr: { brings: ['platform', 'distribution'], fromFiles: [basics.serviceManager] },
  user: { holds: /^(?:user|real_|effective_)/, fromFiles: [basics.account] },
  env: { fromFiles: [basics.env] },
  dns: { fromFiles: [basics.dns] },
  date_time: { fromFiles: [dateTime] },
  local: { fromFiles: [basics.localFacts] },
  ssh_pub_keys: { holds: /^ssh_host_/, fromFiles: [basics.hostKeys] },
  apparmor: { live: [kernel.apparmor] },
  caps: { holds: /^system_capabilities/, live: [kernel.capabilities] },
  cmdline: { live: [kernel.cmdline] },
  fips: { live: [kernel.fips] },
  selinux: { live: [kernel.selinux] },
}

/** Those that start a program come first, so that it runs while the others read their files. */
const SUBSETS: Record<string, Subset> = {
  network: {
    holds: /^(?:default_ipv[46]|all_ipv[46]_addresses|interfaces)$/,
    brings: ['platform', 'distribution'],
    live: [network],
  },
  ...MIN,
  hardware: {
    holds: /^(?:processor|mounts|devices)/,
    brings: ['platform'],
    live: [memory, processors, firmware, mounts, devices, lvm],
  },
  virtual: { holds: /^virtualization_/, live: [virtual] },
  chroot: { holds: /^is_chroot$/, live: [kernel.chroot] },
  loadavg: { live: [kernel.load] },
  systemd: { live: [basics.systemd] },
  iscsi: { fromFiles: [iscsi] },
  nvme: { fromFiles: [nvme] },
  fibre_channel_wwn: { live: [fibreChannel] },
}

/** Ansible's names for the facts of Puppet and Chef, which are not gathered. */
const FOREIGN = ['facter', 'ohai']

/** As in Ansible, `min` is there unless it is left out, and what is asked for by name is never left out. */
export function chosenSubsets(words: string[]): Subset[] {
  const named = words.filter((word) => !/^(?:!|all$|min$)/.test(word) && !FOREIGN.includes(word)).map(subsetOf)
  const hasAll = (words.includes('all') || words.length === 0) && !words.includes('!all')
  const isImplied = (name: string) => {
    if (words.includes(`!${name}`)) return false
    if (!(name in MIN)) return hasAll
    // `all` also names single facts, which `!min` does not take back.
    return !words.includes('!min') || (hasAll && MIN[name]!.holds !== undefined)
  }
  const chosen = new Set([...named, ...Object.keys(SUBSETS).filter(isImplied)])
  for (const name of chosen) for (const other of SUBSETS[name]!.brings ?? []) chosen.add(other)
  return Object.entries(SUBSETS).flatMap(([name, subset]) => (chosen.has(name) ? [subset] : []))
}

function subsetOf(word: string): string {
  const [found] = Object.entries(SUBSETS).find(([name, { holds }]) => name === word || holds?.test(word)) ?? []
  if (found) return found
  throw badArguments(`setup has no subset \`${word}\``, `Choose from all, min, ${Object.keys(SUBSETS).join(', ')}.`)
}
