import type { Host } from '#agent/api/host.ts'
import { readJournal } from '#agent/os/journal.ts'
import { defineCollector, NODES } from '../collector.ts'

const AUDIT_LOG = '/var/log/audit/audit.log'
const [TAIL_BYTES, JOURNAL_LINES] = [512 * 1024, 500]
const RECENT_SECONDS = 600
const MOST = 20
const DENIED = /audit\((\d+)[.:\d]*\): (avc: +denied .*?comm="(.+?)".*)/

/** The last denial of each program in the last minutes. `age` is in seconds. */
export const denials = defineCollector({ on: [...NODES, 'etcd'] }, async ({ host }) => {
  if (host.files.readText('/sys/fs/selinux/enforce')?.trim() !== '1') return []
  const all = (await auditLines(host)).flatMap((line) => {
    const [, seconds, text = '', process = ''] = DENIED.exec(line) ?? []
    const age = Math.round(Date.now() / 1000 - Number(seconds))
    return age <= RECENT_SECONDS && !text.includes('permissive=1') ? { process, age, text } : []
  })
  return [...new Map(all.map((denial) => [denial.process, denial])).values()].slice(-MOST)
})

/** Without auditd, the kernel logs them itself. */
async function auditLines(host: Host): Promise<string[]> {
  if (!host.files.stat(AUDIT_LOG))
    return (await readJournal(host, JOURNAL_LINES, '--dmesg').catch(() => [])).map(({ text }) => text)
  const { size, read, close } = host.files.open(AUDIT_LOG)
  try {
    return read(Math.max(size - TAIL_BYTES, 0), Math.min(size, TAIL_BYTES))
      .toString()
      .split('\n')
  } finally {
    close()
  }
}
