import { didYouMean } from '#lib/suggest.ts'
import { keyOf, type DriftScan, type Issue } from '../model/drift.ts'
import type { Outcome } from '../model/events.ts'
import type { RunSettings } from '../model/options.ts'
import { traitsOf } from '../playbook/modules.ts'
import { strayTags } from '../playbook/tags.ts'

// A check that compared nothing has not found the hosts in sync.

export function compares({ module, status, unknown }: Outcome): boolean {
  if (comparesNothing(module)) return false
  // A `fail` whose condition is false has found nothing wrong.
  return status !== 'skipped' || unknown !== undefined || traitsOf(module).drift === 'condition'
}

/** Whether it may belong to a playbook that is meant only to print. */
export function onlyPrints({ module, status }: Outcome): boolean {
  return status === 'ok' && comparesNothing(module)
}

function comparesNothing(module: string): boolean {
  const { drift } = traitsOf(module)
  return drift === 'nothing' || drift === 'prints'
}

/** The playbooks' scans, with an issue if a tag is in none of them, or if none of them compared anything. */
export function withBlindSpots(scans: DriftScan[], { tags, skipTags }: RunSettings): DriftScan[] {
  const played = scans.filter((scan) => scan.tags)
  const known = played.flatMap((scan) => scan.tags!)
  const strays = strayTags(tags, known)
  const hint =
    tags.length + skipTags.length > 0
      ? 'Check --tags and --skip-tags. An include hands its tags down only with `apply`.'
      : 'See with -v why its tasks were skipped.'
  const isIdle = played.every(({ checks, partial }) => checks[0]!.hosts.length === 0 && !partial)
  const words = [
    ...strays.map((tag) => ({ title: `no task has the tag \`${tag}\``, hint: didYouMean(tag, known) ?? hint })),
    ...(isIdle && strays.length === 0 ? [{ title: 'no task compared anything', hint }] : []),
  ]
  if (words.length === 0) return scans
  return scans.map((scan) => {
    if (!scan.tags) return scan
    const { name: check, hosts: compared } = scan.checks[0]!
    const hosts = [...compared, ...(scan.uncompared ?? []).flatMap((gap) => gap.hosts)]
    const unknowns = hosts.flatMap((host) =>
      words.map((each): Issue => ({ key: keyOf(host, check, each.title), kind: 'unknown', host, check, ...each })),
    )
    const issues = unknowns.map((reason) => ({ ...reason, blinding: !compared.includes(reason.host) }))
    return { ...scan, issues: [...scan.issues, ...issues], uncompared: [] }
  })
}
