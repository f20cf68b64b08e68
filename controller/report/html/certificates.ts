import { span } from '#lib/words.ts'
import type { Certificate } from '../../model/drift.ts'
import { percent } from './parts.ts'

const MOST = { listed: 60, open: 4 }
const DAY = 86_400_000

/** The first to expire come first. A bar is the part of its life that a certificate has left. */
export function certificatesView(certificates: (Certificate & { source?: string })[]) {
  const sorted = certificates.toSorted((a, b) => Date.parse(a.notAfter) - Date.parse(b.notAfter))
  const bars = sorted.slice(0, MOST.listed).map(({ host, path, notBefore, notAfter, source }) => {
    const left = Date.parse(notAfter) - Date.now()
    return {
      host,
      path,
      source,
      name: path.replace(/^\/etc\/kubernetes\/(?:pki\/)?|^\/var\/lib\/kubelet\/pki\//, ''),
      until: notAfter.slice(0, 10),
      left: left > 0 ? span(left) : 'expired',
      width: percent(left, Date.parse(notAfter) - Date.parse(notBefore)),
      tone: left < 7 * DAY ? 'red' : left < 30 * DAY ? 'yellow' : 'green',
    }
  })
  return bars.length > 0 && { first: bars.slice(0, MOST.open), rest: bars.slice(MOST.open), total: sorted.length }
}
