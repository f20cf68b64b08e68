// The ends of the logs of a host's services, of the cluster's own pods, and of the kernel.
import { join } from 'node:path'
import type { Files, Host } from '#agent/api/host.ts'
import { addonOf } from '#agent/kubeadm/addon-pods.ts'
import { POD_LOGS } from '#agent/kubeadm/failed-container.ts'
import { nodeName } from '#agent/kubeadm/kubelet.ts'
import { readStaticPods } from '#agent/kubeadm/static-pods.ts'
import { groupBy, orUndefined } from '#lib/data.ts'
import { HIDDEN, scrub } from '#lib/scrub.ts'
import { CONTROL_PLANE } from '#protocol/control-plane.ts'
import { servicesOf } from './configuration.ts'

export interface Log {
  name: string
  /** At least its last so many bytes, from the start of a line. */
  read: (bytes: number) => string | Promise<string>
}

const JOURNAL_LINES = 2000
const SECONDS = 5
const LONGEST_LINE = 4000
/** The present one, and the one before, which may have crashed. */
const RUNS_KEPT = 2
const PARTS = /^(?:\S+ std(?:out|err) P .*\n)+.*/gm

export function findLogs(host: Host): Log[] {
  const journal = async (...picks: string[]) => {
    // Newest first, since a very long output loses its end.
    const argv = ['journalctl', '--quiet', '--all', '--reverse', '--utc', '--output=short-iso']
    const entries = await outputOf(host, [...argv, `--lines=${JOURNAL_LINES}`, ...picks])
    return (entries.match(/^\S.*\n(?: .*\n)*/gm) ?? []).reverse().join('')
  }
  const kernel = async () => (await journal('--dmesg').catch(() => '')) || outputOf(host, ['dmesg'])
  const units = servicesOf(host).map((service) => ({ name: `${service}.log`, read: () => journal('--unit', service) }))
  return [...(host.live ? [...units, { name: 'kernel.log', read: kernel }] : []), ...podLogs(host)]
}

export async function outputOf(host: Host, argv: string[]): Promise<string> {
  const { rc, stdout, stderr } = await host.query(argv, { timeout: SECONDS })
  if (rc === 0 || stdout) return stdout
  throw new Error(`${argv[0]} ended with status ${rc}: ${scrub(stderr.trim())}`)
}

/** Whole lines, without secrets. A line is cut first, so that no pattern has a long way to go back over. */
export function endOf(log: string, bytes: number): string {
  const cut = (line: string) =>
    line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE).replace(/\S{1,500}$/, '')}${HIDDEN}` : line
  return fromLineStart(scrub(fromLineStart(log, 2 * bytes).replace(/.+/g, cut)), bytes)
}

function fromLineStart(text: string, most: number): string {
  return text.length <= most ? text : text.slice(text.indexOf('\n', text.length - most) + 1 || text.length)
}

/** The folders are named NAMESPACE_POD_UID. The logs of other people's pods are none of a bundle's business. */
function podLogs(host: Host): Log[] {
  const { files } = host
  const statics = [...CONTROL_PLANE, ...(orUndefined(() => readStaticPods(host)) ?? []).map(({ name }) => name)]
  const node = orUndefined(() => nodeName(host))
  const isWanted = (namespace: string, name: string) =>
    addonOf({ namespace, name }) || statics.some((each) => name === `${each}-${node}`)
  const runs = files.list(POD_LOGS).flatMap((folder) => {
    const [namespace = '', pod = '', uid = ''] = folder.split('_')
    const containers = isWanted(namespace, pod) ? files.list(join(POD_LOGS, folder)) : []
    return containers.flatMap((container) =>
      files.list(join(POD_LOGS, folder, container)).flatMap((file) => {
        const path = join(POD_LOGS, folder, container, file)
        const info = /^\d+\.log$/.test(file) ? files.stat(path) : undefined
        const of = `pods/${namespace}_${pod}/${container}`
        return info?.type === 'file' ? { of, name: `${of}-${uid.slice(0, 8)}-${file}`, path, time: info.modified } : []
      }),
    )
  })
  return groupBy(runs, ({ of }) => of)
    .flatMap((same) => same.sort((a, b) => b.time - a.time).slice(0, RUNS_KEPT))
    .map(({ name, path }) => ({ name, read: (bytes: number) => tailOf(files, path, 2 * bytes) }))
}

/** The runtime breaks a long line into parts, and marks all but the last with P. A secret may straddle two. */
function tailOf(files: Files, path: string, bytes: number): string {
  const file = files.open(path)
  try {
    const start = Math.max(file.size - bytes, 0)
    const text = file.read(start, file.size - start).toString()
    const whole = start > 0 ? text.slice(text.indexOf('\n') + 1 || text.length) : text
    return whole.replace(PARTS, (parts) => parts.replace(/\n\S+ \S+ [FP] /g, ''))
  } finally {
    file.close()
  }
}
