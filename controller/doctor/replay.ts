// `doctor --from`: the report of a bundle. It asks no host, and stores no run.
import * as z from 'zod/mini'
import { orUndefined, unique } from '#lib/data.ts'
import { NodemendError } from '#lib/errors.ts'
import { listSome, span } from '#lib/words.ts'
import { Inventory, requireHosts } from '../inventory/index.ts'
import { Tree } from '../inventory/tree.ts'
import type { Emit } from '../model/events.ts'
import type { RunSettings } from '../model/options.ts'
import { optionalText, text, texts } from '../model/shapes.ts'
import type { Reading } from '../run/read-hosts.ts'
import { exitStatus } from '../run/session.ts'
import { damagedBundle, readBundle, type Bundle } from './bundle.ts'
import type { Check } from './check.ts'
import { judge, type Diagnosis } from './judge.ts'
import { isOwn, ownCheck, type OwnCheck } from './own-check.ts'
import { reassess } from './own-reads.ts'
import type { Recording } from './recording.ts'
import { loadChecks } from './registry.ts'
import { chooseChecks, outsiders, type Selection } from './selection.ts'
import { statusOf, tell } from './tell.ts'

export interface Replay extends Selection {
  path: string
  /** Its `limit` picks among the bundle's hosts, and its variables are for the user's checks. */
  settings: RunSettings
  emit: Emit
}

/** Checks pass facts on as they are, so a fact of the wrong shape can end up here. */
const PRINTABLE = z.object({
  findings: z.array(z.object({ message: text, evidence: texts, symptoms: texts, advice: optionalText })),
})

/** Gives the exit status. */
export async function replayBundle({ path, settings, only, skip = [], emit }: Replay): Promise<number> {
  const started = Date.now()
  const bundle = readBundle(path)
  const loaded = await loadChecks()
  const recorded = bundle.recording.ownChecks.filter(({ id }) => !loaded.some((check) => check.id === id))
  const all = [...loaded, ...recorded.map(({ id, needs }) => ownCheck(id, needs))]
  const known = all.map(({ id }) => id)
  const leftOut = only?.length ? [] : bundle.leftOut.filter((id) => known.includes(id))
  const chosen = chooseChecks(all, { only, skip: [...skip, ...leftOut] })
  const given = { inventory: inventoryOf(bundle), settings }
  const recording = withOwnChecks(narrowed(bundle.recording, given), chosen.filter(isOwn), given)
  const diagnosis = judgeSafely(path, recording, chosen, all)

  const { run } = bundle
  const hosts = recording.hosts.map(({ host }) => host)
  const from = { bundle: path, made: recording.made }
  emit({ type: 'run', run, command: 'doctor', playbook: 'doctor', check: true, hosts, from })
  for (const message of warningsAbout(path, bundle, known)) emit({ type: 'warning', message })
  const { error, ...summary } = tell(diagnosis, emit)
  emit({ type: 'summary', run, ...summary, milliseconds: Date.now() - started })
  return statusOf(diagnosis, exitStatus(Object.values(summary.hosts), error))
}

function judgeSafely(path: string, recording: Recording, chosen: Check[], all: Check[]): Diagnosis {
  const diagnosis = orUndefined(() => judge(recording, chosen, all))
  if (diagnosis && z.safeParse(PRINTABLE, diagnosis).success) return diagnosis
  throw damagedBundle(path, "a host's facts have the wrong shape")
}

function warningsAbout(path: string, { recording, nodemend, leftOut }: Bundle, known: string[]): string[] {
  const { made } = recording
  const age = Date.now() - Date.parse(made)
  const when = `${made.slice(0, 16).replace('T', ' ')} UTC${age >= 60_000 ? `, ${span(age)} ago` : ''}`
  const unknown = recording.checks.filter((id) => !known.includes(id) && !leftOut.includes(id))
  return [
    `This report is from the bundle ${path}, made at ${when}. No host was asked now.`,
    ...(unknown.length > 0
      ? [`nodemend ${nodemend} made the bundle, with checks that this one lacks: ${listSome(unknown)}.`]
      : []),
  ]
}

/** A check that the bundle was made with keeps its verdicts, since those were reached on unredacted text. */
function withOwnChecks(recording: Recording, checks: OwnCheck[], given: Omit<Reading, 'io'>): Recording {
  const isRecorded = ({ written }: OwnCheck) => recording.ownChecks.some(({ digest }) => digest === written.digest)
  const fresh = checks.filter((check) => !isRecorded(check))
  if (fresh.length === 0) return recording
  const ids = fresh.map(({ id }) => id)
  const outsideOf = outsiders(given.inventory, fresh)
  const hosts = recording.hosts.map(({ host, silenced, outside }) => {
    return { host, silenced, outside: [...outside.filter((id) => !ids.includes(id)), ...outsideOf(host)] }
  })
  const nodes = reassess(given, { ...recording, hosts }, fresh)
  return { ...recording, hosts, nodes, checks: [...recording.checks, ...ids] }
}

function narrowed(recording: Recording, { inventory, settings: { limit } }: Omit<Reading, 'io'>): Recording {
  if (limit === undefined) return recording
  const { hosts, nodes, errors, invocation } = recording
  const wanted = new Set(requireHosts(inventory, limit))
  const isWanted = ({ host }: { host: string }) => wanted.has(host)
  const names = hosts.filter(isWanted).map(({ host }) => host)
  if (names.length === 0) {
    throw new NodemendError('no-hosts', `The bundle has no host that matches \`${limit}\`.`, {
      hint: `It has ${listSome(hosts.map(({ host }) => host))}.`,
    })
  }
  return {
    ...recording,
    hosts: hosts.filter(isWanted),
    nodes: nodes.filter(isWanted),
    errors: errors.filter(isWanted),
    invocation: { ...invocation, limit: names.length < wanted.size ? names.join(',') : limit },
  }
}

/** Its hosts and groups, without their variables. */
function inventoryOf({ groups, recording }: Bundle): Inventory {
  const tree = new Tree()
  const all = unique([...(groups.all ?? []), ...recording.hosts.map(({ host }) => host)])
  for (const [name, hosts] of Object.entries({ ...groups, all })) {
    const group = tree.group(name)
    tree.ensureParent(group)
    for (const host of hosts) tree.addHost(host, group)
  }
  return new Inventory(['the bundle'], () => ({ tree, directories: [] }))
}
