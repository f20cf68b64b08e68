// Gives the hosts' facts the verdicts of the user's checks: from the hosts themselves, or from what a bundle has kept.
import * as z from 'zod/mini'
import { NodemendError } from '#lib/errors.ts'
import { splitShellWords } from '#lib/shell-words.ts'
import { readForChecks, type OwnAnswer, type OwnRead } from '#protocol/own-reads.ts'
import { text } from '../model/shapes.ts'
import { at } from '../playbook/fields.ts'
import { hostScope } from '../run/executor/variables.ts'
import { readHosts, type Reading } from '../run/read-hosts.ts'
import { render, toText, type Scope } from '../template/index.ts'
import type { NodeFacts } from './check.ts'
import type { ExaminedNode, OwnCheck, Verdict, WrittenRead } from './own-check.ts'
import { blanked, gapOf, isForRole, verdictOf, type Evidence } from './own-verdict.ts'
import type { Recording } from './recording.ts'
import { assignChecks } from './selection.ts'

type Subject = Pick<Evidence, 'node' | 'cluster' | 'scope'> & { checks: OwnCheck[] }
type Known = Pick<Recording, 'hosts' | 'nodes'>
type Ask = (reads: OwnRead[]) => Promise<OwnAnswer[]>

const JOURNAL = 'journalctl --quiet --boot --since=-15min --lines=1000 --output=cat --unit'.split(' ')
const ANSWERS = z.array(z.union([z.object({ why: text }), z.object({ value: z.json() })]))

/** With `share`, each verdict also keeps what was read, and is worded without secrets. */
export async function askOwnChecks(given: Reading, known: Known, checks: OwnCheck[], share: boolean) {
  const subjects = subjectsOf(given, known, checks)
  const verdicts = new Map<string, Record<string, Verdict>>()
  const examine = async (subject: Subject, ask: Ask) => {
    const each = subject.checks.map(async (check) => [check.id, await askCheck(check, subject, ask, share)] as const)
    verdicts.set(subject.node.host, Object.fromEntries(await Promise.all(each)))
  }
  const readers = [...subjects.values()].filter((subject) => subject.checks.some(({ written }) => written.reads[0]))
  const names = readers.map(({ node }) => node.host)
  const { errors } = await readHosts('doctor', given, names, (client, host) =>
    examine(subjects.get(host)!, async (reads) => {
      const { answers } = await client.read(readForChecks, { reads, share })
      if (z.safeParse(ANSWERS, answers).success && answers.length === reads.length) return answers
      throw new NodemendError('protocol', 'the agent sent an answer of the wrong shape')
    }),
  )
  if (given.signal?.aborted) throw new NodemendError('interrupted', 'the checks were interrupted')
  if (errors[0]) throw new NodemendError('bug', errors[0].error.message, errors[0].error)
  for (const [host, subject] of subjects) if (!verdicts.has(host)) await examine(subject, async () => [])
  return known.nodes.map((node): ExaminedNode => ({ ...node, verdicts: verdicts.get(node.host) }))
}

/** For checks that a bundle was made without, or that have been changed since. */
export function reassess(given: Omit<Reading, 'io'>, known: Known, checks: OwnCheck[]): ExaminedNode[] {
  return [...subjectsOf(given, known, checks).values()].map((subject) => {
    const { verdicts: old = {}, ...node }: ExaminedNode = subject.node
    const anew = subject.checks.map((check): [string, Verdict] => {
      const kept = check.written.reads.map(({ name, digest }) => ({ name, digest, read: old[check.id]?.reads?.[name] }))
      const lacking = kept.find(({ digest, read }) => read?.digest !== digest)
      if (lacking) return [check.id, { gap: { why: `the bundle does not have what \`${lacking.name}\` reads` } }]
      const values = Object.fromEntries(kept.map(({ name, read }) => [name, read!.value]))
      return [check.id, verdictOf(check, { ...subject, values })]
    })
    const others = Object.entries(old).filter(([id]) => !checks.some((check) => check.id === id))
    return { ...node, verdicts: Object.fromEntries([...others, ...anew]) }
  })
}

function subjectsOf(given: Omit<Reading, 'io'>, { hosts, nodes }: Known, all: OwnCheck[]): Map<string, Subject> {
  const assigned = assignChecks(hosts, all)
  const cluster = nodes.find((node) => node.role === 'control-plane' && node.cluster)?.cluster
  const subjectOf = (node: NodeFacts): Subject => {
    const checks = all.filter(({ id, written }) => assigned.get(node.host)!.includes(id) && isForRole(written, node))
    return { node, cluster, checks, scope: hostScope(given, node.host) }
  }
  return new Map(nodes.map((node) => [node.host, subjectOf(node)]))
}

async function askCheck(check: OwnCheck, subject: Subject, ask: Ask, share: boolean): Promise<Verdict> {
  const { reads, noLog } = check.written
  try {
    const answers = reads.length > 0 ? await ask(reads.map((read) => requestOf(read, subject.scope))) : []
    const failed = answers.find((answer) => 'why' in answer)
    if (failed?.notLive)
      return { gap: { why: 'it needs a running host, and nodemend_root is set', lacks: 'live-host' } }
    if (failed)
      throw new NodemendError('task-failed', failed.why, { place: reads[answers.indexOf(failed)]!.source.place })
    const got = reads.map((read, index) => {
      const { value, shared } = answers[index] as Extract<OwnAnswer, { value: unknown }>
      return { ...read, value, shared: noLog ? undefined : shared }
    })
    const values = Object.fromEntries(got.map(({ name, value }) => [name, value]))
    if (!share && !noLog) return verdictOf(check, { ...subject, values })
    const safe = got.map(({ name, value, shared }) => [name, shared === undefined ? blanked(value) : shared])
    const kept = got.flatMap(({ name, digest, shared: value }) =>
      value === undefined ? [] : [[name, { digest, value }]],
    )
    return {
      ...verdictOf(check, { ...subject, values, shown: Object.fromEntries(safe) }),
      reads: Object.fromEntries(kept),
    }
  } catch (error) {
    return { gap: gapOf(error, check.written) }
  }
}

/** It may use the inventory's variables, and nothing that a host has given. */
function requestOf({ kind, source, timeout }: WrittenRead, scope: Scope): OwnRead {
  return at(source.place, () => {
    const what = toText(render(source.value, scope)).trim()
    if (kind === 'file') return { file: what }
    if (kind === 'sysctl') return { sysctl: what }
    if (kind === 'unit') return { unit: what }
    if (kind === 'command') return { argv: splitShellWords(what), timeout }
    return { argv: kind === 'shell' ? ['/bin/sh', '-c', what] : [...JOURNAL, what], timeout }
  })
}
