import { groupBy, mapValues } from '#lib/data.ts'
import { NodemendError, toErrorData } from '#lib/errors.ts'
import { inParallel } from '#lib/parallel.ts'
import type { BaselineArgs, BaselineEntries, BaselineEntry } from '#protocol/baseline.ts'
import * as reads from '#protocol/reads.ts'
import type { ConnectionPool } from '../agents/pool.ts'
import type { Inventory } from '../inventory/index.ts'
import { keyOf, type DriftScan, type Gap, type Issue } from '../model/drift.ts'
import type { RunSettings } from '../model/options.ts'
import { readsAsRoot } from '../run/executor/keywords.ts'
import { hostScope } from '../run/executor/variables.ts'
import { maskText } from '../secrets/index.ts'
import {
  ENTRIES,
  hasBaselines,
  readableBaseline,
  readBaseline,
  writeBaseline,
  type Baseline,
} from '../store/baselines.ts'
import { addToRecap, type DriftContext } from './context.ts'
import { faultIssue, unfinishedIssue } from './issues.ts'

const CHECK = 'baseline'
/** The paths that each later scope has added. A baseline of an earlier one has not noted them, and says nothing of them. */
const LATER_PATHS = [
  { paths: /\/cri-dockerd\.service(?:$|\.d\b)/, names: ['cri-dockerd.service'] },
  {
    paths:
      /^\/etc\/(?:(?:default\/|sysconfig\/)?(?:containerd|crio|docker)|containers|sysctl\.(?:d|conf)|modules(?:-load\.d)?)(?:$|\/)/,
    names: ["the runtime's configuration", 'sysctl.d', 'modules-load.d'],
  },
]
export const NO_BASELINE = {
  what: "the nodes' files, since no baseline has been recorded",
  hint: 'Record one with --record, when the files are as they should be.',
}

interface Access {
  inventory: Inventory
  settings: RunSettings
  pool: ConnectionPool
}

/** Replaces the host's baseline. Gives the number of its entries, and how it differs from the one before. */
export async function recordBaseline(host: string, access: Access): Promise<{ size: number; accepted: string[] }> {
  const entries = await readHost(host, access, {})
  const earlier = readableBaseline(host, access.settings)
  writeBaseline(host, access.settings, { scope: LATER_PATHS.length, entries })
  const accepted = earlier ? differences(host, earlier, entries).map(({ title }) => title) : []
  return { size: Object.keys(entries).length, accepted }
}

export async function scanBaselines(inventory: Inventory, hosts: string[], context: DriftContext): Promise<DriftScan> {
  const { settings, io, pool, lost, unread, overdue } = context
  if (!hasBaselines(settings)) {
    const checks = [{ name: CHECK, hosts: [] }]
    return { checks, issues: [], certificates: [], uncompared: [{ ...NO_BASELINE, hosts }], partial: true }
  }
  const scopes = new Map<string, number>()
  const reachable = hosts.filter((host) => !lost.has(host) && !unread.has(host))
  const found = new Map<string, Issue[]>()
  const work = inParallel(reachable, settings.forks, async (host) => {
    if (io.interrupt.aborted) return
    const issues = await compare(host, { inventory, settings, pool }, scopes).catch((error: unknown) => [
      faultIssue(host, toErrorData(error), CHECK),
    ])
    found.set(host, issues)
    const kind = issues[0]?.kind
    if (kind === 'failed' || kind === 'unreachable') addToRecap(context, host, { [kind]: 1 })
    else addToRecap(context, host, kind === 'unknown' ? { skipped: 1 } : { ok: 1, changed: Number(kind === 'drift') })
  })
  await Promise.race([work, overdue])
  const issues = reachable.flatMap((host) => found.get(host) ?? unfinishedIssue(host, CHECK, 'the deadline passed'))
  return { checks: [{ name: CHECK, hosts }], issues, certificates: [], uncompared: gapsOf(hosts, scopes) }
}

function gapsOf(hosts: string[], scopes: Map<string, number>): Gap[] {
  const older = hosts.filter((host) => scopes.get(host)! < LATER_PATHS.length)
  return groupBy(older, (host) => String(scopes.get(host))).map((group) => {
    const names = LATER_PATHS.slice(scopes.get(group[0]!)).flatMap((later) => later.names)
    const what = `${new Intl.ListFormat('en-GB').format(names)}, which an older baseline does not cover`
    return { what, hint: 'Include them with --record.', hosts: group }
  })
}

async function compare(host: string, access: Access, scopes: Map<string, number>): Promise<Issue[]> {
  const baseline = readBaseline(host, access.settings)
  if (baseline) scopes.set(host, baseline.scope ?? 0)
  if (baseline) return differences(host, baseline, await readHost(host, access, baseline.entries))
  const hint = `Record one with --record --limit ${host}.`
  return [{ key: keyOf(host, CHECK), kind: 'unknown', host, check: CHECK, title: 'it has no baseline', hint }]
}

function differences(host: string, { entries: baseline, scope = 0 }: Baseline, present: BaselineEntries): Issue[] {
  const covered = Object.keys(present).filter(
    (path) => !LATER_PATHS.slice(scope).some((later) => later.paths.test(path)),
  )
  const differs = (path: string) =>
    baseline[path]?.hash !== present[path]?.hash || baseline[path]?.attributes !== present[path]?.attributes
  const changed = new Set([...Object.keys(baseline), ...covered].filter(differs))
  // A file that a link leads to as well is listed once.
  const isEcho = (path: string) =>
    changed.has(present[path]?.real ?? '') && baseline[path]?.attributes === present[path]?.attributes
  return [...changed].sort().flatMap((path): Issue[] => {
    const [before, after] = [baseline[path], present[path]]
    if (isEcho(path)) return []
    const title = `${path} ${before ? (after ? 'has changed' : 'was removed') : 'was added'}`
    const digest = keyOf(after?.hash, after?.attributes)
    return [
      {
        key: keyOf(host, CHECK, path),
        kind: 'drift',
        host,
        check: CHECK,
        title,
        digest,
        paths: [path],
        ...explain(path, before, after),
      },
    ]
  })
}

function explain(path: string, before?: BaselineEntry, after?: BaselineEntry): Pick<Issue, 'detail' | 'changes'> {
  const [was, is] = [before, after].map((entry) => (entry?.hash ? entry.text : ''))
  const edited = before?.hash !== after?.hash
  const shown = edited && was !== undefined && is !== undefined && was !== is
  const hidden =
    was === is && was !== undefined ? 'a value that may be secret differs' : 'its content is kept only as a hash'
  const notes = [
    before && after && before.attributes !== after.attributes && `was ${before.attributes}, is ${after.attributes}`,
    edited && !shown && (before && after ? hidden : (before ?? after)!.attributes),
  ]
  const diff = shown ? { label: path, before: was, after: is } : undefined
  return {
    detail: notes.filter(Boolean).join('\n') || undefined,
    changes: diff && [{ kind: 'write', summary: 'from the baseline to now', diff }],
  }
}

async function readHost(host: string, access: Access, baseline: BaselineEntries): Promise<BaselineEntries> {
  const { pool } = access
  const scope = hostScope(access, host)
  const asRoot = readsAsRoot(scope)
  const client = pool.clientFor(pool.targetOf(host, scope), asRoot)
  const known: BaselineArgs['known'] = mapValues(baseline, ({ hash }) => hash)
  return checkedEntries((await client.read(reads.readBaseline, { known }, asRoot)).entries)
}

/** Texts are masked once more, for the secrets that only the controller knows. */
function checkedEntries(entries: unknown): BaselineEntries {
  if (!ENTRIES.safeParse(entries).success)
    throw new NodemendError('protocol', 'the agent sent a baseline of the wrong shape')
  return Object.fromEntries(
    Object.entries(entries as BaselineEntries).map(([path, { attributes, hash, text, real }]) => [
      path,
      { attributes, hash, text: text && maskText(text), real },
    ]),
  )
}
