// The half of a diagnosis that asks the hosts, the clock and this machine's state.
import { unique } from '#lib/data.ts'
import { listKnownBackups } from '../backups/folders.ts'
import { aliasesOf } from '../run/aliases.ts'
import type { Reading } from '../run/read-hosts.ts'
import { withBaselineTexts } from './baseline-texts.ts'
import type { Check } from './check.ts'
import { collectFacts } from './collect-facts.ts'
import { ownRunsNamedIn } from './own-runs.ts'
import type { ExaminedHost, Recording } from './recording.ts'

export interface Gathering extends Reading {
  /** The flags for the printed commands. By default they name the inventory. */
  flags?: string[]
}

/** Reads what these checks need. */
export async function gather(given: Gathering, hosts: ExaminedHost[], checks: Check[]): Promise<Recording> {
  const { settings } = given
  const made = new Date().toISOString()
  const wanted = checks.filter(({ id }) => hosts.some(({ silenced }) => !silenced.includes(id)))
  const asked = unique(wanted.flatMap(({ needs, uses = [] }) => [...needs, ...uses]))
  const names = hosts.map(({ host }) => host)
  const { nodes, errors } = await collectFacts(given, names, asked)
  const clusters = new Set(nodes.map(({ clusterId }) => clusterId))
  return {
    made,
    hosts,
    checks: checks.map(({ id }) => id),
    asked,
    nodes: nodes.map((node) => withBaselineTexts(node, settings)),
    errors: errors.map((each) => ({ ...each, aliases: aliasesOf(given, each.host) })),
    runs: ownRunsNamedIn(nodes, made),
    backups: listKnownBackups().filter(({ cluster }) => clusters.has(cluster)),
    invocation: { flags: given.flags ?? settings.inventory.flatMap((source) => ['-i', source]), limit: settings.limit },
  }
}
