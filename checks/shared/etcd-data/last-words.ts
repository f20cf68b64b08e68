// What a member's log says about its data. The lines are those of etcd 3.4 to 3.6, in JSON or as plain text.

export type Damage = 'log' | 'database' | 'wiped' | 'removed' | 'diverged'

const START = /starting an etcd server|etcd Version: /
/** etcd mends a torn end of its log by itself, and quotes the same errors as it does so. */
const FATAL = /"level":"(?:fatal|panic)"|^panic: |^fatal error: |^\S+ \S+ C \| /
const REMOVED = /member has been permanently removed from the cluster/
const LONGEST_QUOTE = 300

/** The first that fits counts. */
const SIGNS: [Damage, RegExp][] = [
  // A first member writes a few entries of a new cluster before the leader reaches it.
  ['wiped', /has already been bootstrapped|is out of range \[lastIndex\(\d\)\]/],
  ['diverged', /found data inconsistency with peers/],
  ['log', /walpb: crc mismatch|\bwal: (?:crc|snapshot|file not found|conflicting|slice)|max entry size limit exceeded/],
  ['log', /cannot be repaired|cannot use none as id|is out of range \[lastIndex|state\.commit \d+ is out of range/],
  ['database', /failed to find database snapshot file|recovering backend from snapshot error/],
  ['database', /open database.*(?:invalid database|checksum error|file size too small)/],
  [
    'database',
    /failed to get all reachable pages|Page expected to be|invalid (?:freelist page|page type)|already freed/,
  ],
]

/** The lines since the member last started. */
export function lastStart(lines: string[]): string[] {
  return lines.slice(
    Math.max(
      lines.findLastIndex((line) => START.test(line)),
      0,
    ),
  )
}

/** `critical` are the lines that the journal holds at that level. etcd 3.4 writes to it with no level in the text. */
export function damageIn(lines: string[], critical: string[] = []): { kind: Damage; line: string } | undefined {
  const removal = lines.find((line) => REMOVED.test(line))
  if (removal) return { kind: 'removed', line: quoted(removal) }
  for (const line of lines.filter((each) => FATAL.test(each) || critical.includes(each))) {
    const kind = SIGNS.find(([, sign]) => sign.test(line))?.[0]
    if (kind) return { kind, line: quoted(line) }
  }
  // A database that is cut short ends the process with a signal, and only the stack tells where.
  const signal = lines.findIndex((line) => line.startsWith('[signal SIGBUS'))
  const isInDatabase = signal >= 0 && lines.slice(signal, signal + 12).some((line) => line.includes('/bbolt'))
  return isInDatabase ? { kind: 'database', line: quoted(lines[signal]!) } : undefined
}

/** The `host:port` of each peer that it keeps dialling. A member that waits for a quorum gives no list of them. */
export function missedPeersIn(lines: string[]): string[] {
  const probe = /(?:prober detected unhealthy status|health check for peer).*?dial tcp (\S+:\d+): /
  return [...new Set(lines.flatMap((line) => probe.exec(line)?.[1] ?? []))]
}

/** Of a line in JSON, only its message and its error. */
function quoted(line: string): string {
  const parts = [...line.matchAll(/"(?:msg|error)":"((?:\\.|[^"\\])*)"/g)].map((match) => match[1])
  return (parts.join(': ') || line).slice(0, LONGEST_QUOTE)
}
