import type { Planner } from '#agent/api/plan.ts'
import type { Dict } from '#lib/data.ts'
import { badArguments } from '#lib/errors.ts'
import { compileGlob } from '#lib/glob.ts'
import { account, dateTime, dns, localFacts, platform, runningKernel } from './basics.ts'
import { distribution } from './distribution.ts'
import { firmware, memory, mounts, processors, virtual } from './hardware.ts'
import { network } from './network.ts'
import type { Collector } from './source.ts'
import type * as specs from './spec.ts'

interface Subset {
  /** The names of facts, and of Ansible's smaller subsets, that ask for it. */
  holds: RegExp
  fromFiles?: Collector[]
  live: Collector[]
}

const SUBSETS: Record<string, Subset> = {
  min: {
    holds:
      /^(?:distribution|kernel|user|machine|architecture|os_family|platform|(?:pkg|service)_mgr|date_time|env|dns|lsb|local|selinux|apparmor|cmdline|fips|system|python|ssh_|caps)/,
    fromFiles: [distribution, platform, account, dns, dateTime, localFacts],
    live: [runningKernel],
  },
  hardware: {
    holds: /^(?:processor|mounts|devices)/,
    fromFiles: [platform],
    live: [memory, processors, firmware, mounts],
  },
  network: {
    holds: /^(?:default_ipv[46]|all_ipv[46]_addresses|interfaces)$/,
    fromFiles: [distribution, platform],
    live: [network],
  },
  virtual: { holds: /^virtualization_/, live: [virtual] },
}

export const setup: Planner<typeof specs.setup> = async (args, host) => {
  const collectors = chosenSubsets(args.gather_subset).flatMap(({ fromFiles = [], live }) =>
    host.live ? [...fromFiles, ...live] : fromFiles,
  )
  // The first to name a fact keeps it, so that an interface called `dns` hides nothing.
  const gathered = await Promise.all([...new Set(collectors)].map(async (collect) => collect(host, args)))
  const all: Dict = Object.assign({}, ...gathered.toReversed())
  const patterns = args.filter.map((glob) => compileGlob(glob))
  const wanted = (name: string) =>
    patterns.length === 0 || patterns.some((pattern) => pattern.test(name) || pattern.test(`ansible_${name}`))
  const names = Object.keys(all).filter(wanted).toSorted()
  return { result: { ansible_facts: Object.fromEntries(names.map((name) => [`ansible_${name}`, all[name]])) } }
}

function chosenSubsets(words: string[]): Subset[] {
  const asked = words.filter((word) => !word.startsWith('!')).map(subsetOf)
  // As in Ansible, a list that only leaves things out starts from `min`.
  const chosen = (name: string) =>
    asked.includes(name) ||
    (!words.includes(`!${name}`) && (name === 'min' || (asked.includes('all') && !words.includes('!all'))))
  return Object.entries(SUBSETS).flatMap(([name, subset]) => (chosen(name) ? [subset] : []))
}

function subsetOf(word: string): string {
  const found = Object.entries(SUBSETS).find(([name, { holds }]) => name === word || holds.test(word))
  if (found || word === 'all') return found?.[0] ?? word
  throw badArguments(`setup has no subset \`${word}\``, `Choose from all, ${Object.keys(SUBSETS).join(', ')}.`)
}
