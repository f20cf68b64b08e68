// What a file held before, by a baseline, a journal or a peer, as the lines of a diff.
import { diffLines } from 'diff'
import type { ClusterFacts, NodeFacts } from '#controller/doctor/check.ts'
import type { Facts } from '#protocol/health.ts'

const MOST_LINES = 10
const MOST_PEERS = 5

/** Of the earlier texts that differ, the nearest says most about the last edit. */
export function lastEdit(
  node: NodeFacts,
  { path, saved }: NonNullable<Facts['unitCrashes'][number]['changed']>,
  facts: ClusterFacts,
): string[] {
  const text = node.settingsTexts?.[path]
  if (text === undefined) return []
  const sources = [
    { from: 'the baseline', before: node.baselineTexts?.[path] },
    { from: `the text before the run ${saved?.run}`, before: saved?.text },
    ...peersOf(node, facts).map((peer) => ({
      from: `${peer.host}'s`,
      before: asIfOn(node, peer, peer.settingsTexts![path] ?? ''),
    })),
  ]
  const [nearest] = sources
    .flatMap(({ from, before }) => (before === undefined ? [] : { from, lines: differences(before, text) }))
    .filter(({ lines }) => lines.length > 0)
    .sort((a, b) => a.lines.length - b.lines.length)
  if (!nearest) return []
  const { from, lines } = nearest
  const rest = lines.length > MOST_LINES ? [`and ${lines.length - MOST_LINES} more lines`] : []
  return [`it differs from ${from}:`, ...lines.slice(0, MOST_LINES), ...rest]
}

/** Those of its role on which nothing has crashed. */
function peersOf(node: NodeFacts, { nodes }: ClusterFacts): NodeFacts[] {
  const isWell = ({ unitCrashes = [], podCrashes = [] }: NodeFacts) => unitCrashes.length + podCrashes.length === 0
  return nodes.filter((each) => each.role === node.role && each.settingsTexts && isWell(each)).slice(0, MOST_PEERS)
}

/** A peer's own name and address are no difference. */
function asIfOn(node: NodeFacts, peer: NodeFacts, text: string): string {
  const ownWords = ({ name, addresses }: NodeFacts) => [name, addresses?.own[0]?.address]
  const [theirs, ours] = [ownWords(peer), ownWords(node)]
  return text.replace(/[\w.-]+/g, (word) => ours[theirs.indexOf(word)] ?? word)
}

function differences(before: string, after: string): string[] {
  return diffLines(before, after, { stripTrailingCr: true, ignoreNewlineAtEof: true }).flatMap(
    ({ added, removed, value }) =>
      added || removed
        ? value
            .replace(/\n$/, '')
            .split('\n')
            .map((line) => `${added ? '+' : '-'} ${line}`)
        : [],
  )
}
