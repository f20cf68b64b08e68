// For the cases of the checks that read crashes.
import t from 'tap'
import { findingsAfter } from './sample-facts.ts'

/** Adds a crash whose last line is `line` to a node's facts. */
export function crash(node, kind, name, line, more = {}) {
  const list = (node[/^(?:kubelet|runtime|etcd-unit)$/.test(kind) ? 'unitCrashes' : 'podCrashes'] ??= [])
  const times = { started: node.now - 4000, ended: node.now - 3000, since: node.now - 600_000 }
  const end = { end: 'exited with status 1', restarts: 4, log: `journalctl -u ${name}` }
  list.push({ kind, name, decisive: [line], errors: [line], ...times, ...end, ...more })
}

/** No earlier line of the list takes a later one's sample. */
export function testKnownLines(check, lines, plant) {
  t.test(`each known line of ${check} gives its own cause`, async (t) => {
    const told = lines.map(
      ({ sample }) => findingsAfter((nodes) => plant(nodes, sample), { only: [check] }).findings[0],
    )
    t.match(
      told.map(({ message, repair, advice }) => [message, repair?.playbook, advice]),
      lines.map(({ cause, repair, advice }) => [cause.replace(/^It\b/, ''), repair, advice]),
    )
  })
}
