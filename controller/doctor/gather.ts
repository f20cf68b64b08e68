// The half of a diagnosis that asks the hosts, the clock and this machine's state.
import { unique } from '#lib/data.ts'
import { listKnownBackups } from '../backups/folders.ts'
import { aliasesOf } from '../run/aliases.ts'
import type { Reading } from '../run/read-hosts.ts'
import { withBaselineTexts } from './baseline-texts.ts'
import type { Check } from './check.ts'
import { collectFacts } from './collect-facts.ts'
import { isOwn } from './own-check.ts'
import { askOwnChecks } from './own-reads.ts'
import { ownRunsNamedIn } from './own-runs.ts'
import type { ExaminedHost, Recording } from './recording.ts'
import { assignChecks } from './selection.ts'

export interface Gathering extends Reading {
  /** The flags for the printed commands. By default they name the inventory. */
  flags?: string[]
  /** A bundle is to be made of it. */
  wantsBundle?: boolean
}

/** Reads what these checks need. */
export async function gather(given: Gathering, hosts: ExaminedHost[], checks: Check[]): Promise<Recording> {
  const { settings } = given
  const made = new Date().toISOString()
  const assigned = new Set([...assignChecks(hosts, checks).values()].flat())
  const wanted = checks.filter(({ id }) => assigned.has(id))
  const asked = unique(wanted.flatMap(({ needs, uses = [] }) => [...needs, ...uses]))
  const names = hosts.map(({ host }) => host)
  const { nodes, errors } = await collectFacts(given, names, asked)
  const own = wanted.filter(isOwn)
  const examined = own.length > 0 ? await askOwnChecks(given, { hosts, nodes }, own, Boolean(given.wantsBundle)) : nodes
  const clusters = new Set(nodes.map(({ clusterId }) => clusterId))
  return {
    made,
    hosts,
    checks: wanted.map(({ id }) => id),
    ownChecks: own.map(({ id, written, needs }) => ({ id, digest: written.digest, needs })),
    asked,
    nodes: examined.map((node) => withBaselineTexts(node, settings)),
    errors: errors.map((each) => ({ ...each, aliases: aliasesOf(given, each.host) })),
    runs: ownRunsNamedIn(nodes, made),
    backups: listKnownBackups().filter(({ cluster }) => clusters.has(cluster)),
    invocation: { flags: given.flags ?? settings.inventory.flatMap((source) => ['-i', source]), limit: settings.limit },
  }
}
