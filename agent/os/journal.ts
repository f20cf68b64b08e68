import type { Host } from '../api/host.ts'

export interface JournalEntry {
  /** Milliseconds since 1970. */
  time: number
  text: string
  /** systemd says this about a unit. */
  isSystemd: boolean
}

const SECONDS = 3
/** The further lines of a message are indented. */
const ENTRY = /^(\d+\.\d+) \S+ \S*?(?:\[(\d+)\])?: (.*(?:\n .*)*)/gm

/** The newest entries of this boot that journalctl's arguments pick, oldest first. */
export async function readJournal(host: Host, most: number, ...picks: string[]): Promise<JournalEntry[]> {
  // Newest first, since a very long output loses its end.
  const argv = ['journalctl', '--boot', '--quiet', '--all', '--reverse', '--output=short-unix', `--lines=${most}`]
  const { stdout } = await host.query([...argv, ...picks], { timeout: SECONDS })
  const entries = [...stdout.matchAll(ENTRY)].map(([, seconds, pid, text]) => ({
    time: Math.floor(Number(seconds) * 1000),
    text: text!.replace(/\n +/g, '\n'),
    isSystemd: pid === '1',
  }))
  return entries.reverse()
}
