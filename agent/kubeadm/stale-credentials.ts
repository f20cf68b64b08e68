// Whether a process still has a certificate, key or kubeconfig that has been replaced since.
import { X509Certificate } from 'node:crypto'
import { CONTROL_PLANE } from '#protocol/control-plane.ts'
import type { Container } from '../api/containers.ts'
import type { Host } from '../api/host.ts'
import type { Pod } from '../formats/kube-objects.ts'
import { isWithin, walk } from '../os/files.ts'
import { certificateFolders, kubeconfigFiles } from './pki.ts'
import { apiServerOrigin, flagsOf, hostPathOf, type StaticPod } from './static-pods.ts'

interface Program {
  name: string
  flags: Record<string, string>
  hostPath: (path: string) => string
}

const CREDENTIAL_FLAG = /(?:cert|key|ca)-?file$|client-(?:certificate|key)$|certificate-authority$|kubeconfig$/

/** kubelet starts a container as soon as it has created it. Under Docker, a person can start it again much later. */
const STARTING_MS = 60_000

/** A file that is mounted by itself is pinned before the container counts as started, and a new one is never seen. */
export function containerStart({ created, started }: Container): number {
  return started - created < STARTING_MS ? created : started
}

/** Here and below, the answer follows the process's name, and `started` is in milliseconds since 1970. */
export async function findStaleCredential(host: Host, pod: StaticPod, started: number): Promise<string | undefined> {
  const program = { name: pod.name, flags: flagsOf(pod), hostPath: (path: string) => hostPathOf(pod, path) }
  const stale = await staleInFlags(host, program, started)
  // kubeadm's own pods mount the whole PKI, and their flags say what they use of it.
  return stale ?? (CONTROL_PLANE.includes(pod.name) ? undefined : staleInMounts(host, pod.pod, started))
}

export async function staleInFlags(
  host: Host,
  { name, flags, hostPath }: Program,
  started: number,
): Promise<string | undefined> {
  const unproven = new Set(Object.keys(flags).filter((flag) => CREDENTIAL_FLAG.test(flag)))
  // Serving pairs are reloaded without a restart, so what is served says more than their age.
  for (const { cert, key, url } of servingPairs(name, flags)) {
    if (!flags[cert] || !url) continue
    const path = hostPath(flags[cert])
    const served = await isServed(host, path, url).catch(() => undefined)
    if (served === false) return `serves another certificate than ${path}`
    if (served) [cert, key].forEach((flag) => unproven.delete(flag))
  }
  const unprovenPaths = [...unproven].map((flag) => hostPath(flags[flag]!))
  return changedSince(host, unprovenPaths, started)
}

/** A mount of `/` or `/etc`, as a monitor has it, is not taken for a use of the credentials below. */
export function staleInMounts(host: Host, { spec }: Pod, started: number): string | undefined {
  const { files } = host
  const mounts = (spec.volumes ?? []).flatMap(({ hostPath }) => (hostPath?.path ? files.realpath(hostPath.path) : []))
  if (mounts.length === 0) return undefined
  const folders = [files.realpath('/etc/kubernetes'), ...certificateFolders(host)]
  const certificates = folders.flatMap((folder) =>
    [...walk(files, folder)].filter(([path]) => /\.(?:crt|pem)$/.test(path)),
  )
  const credentials = [...kubeconfigFiles(host).map(({ path }) => path), ...certificates.map(([path]) => path)]
  const isMounted = (path: string) =>
    mounts.some((mount) => mount === path || (isWithin(path, mount) && folders.some((top) => isWithin(mount, top))))
  return changedSince(host, credentials.filter(isMounted), started)
}

export function changedSince({ files }: Host, paths: string[], started: number): string | undefined {
  const newer = paths.find((path) => {
    const modified = files.stat(path)?.modified ?? 0
    // No restart can get ahead of a file that is dated in the future.
    return modified > started && modified < Date.now() + 1000
  })
  return newer && `was started before ${newer} last changed`
}

function servingPairs(name: string, flags: Record<string, string>): { cert: string; key: string; url?: string }[] {
  if (name === 'kube-apiserver')
    return [{ cert: 'tls-cert-file', key: 'tls-private-key-file', url: apiServerOrigin(flags) }]
  return [
    { cert: 'cert-file', key: 'key-file', url: flags['listen-client-urls']?.split(',')[0] },
    { cert: 'peer-cert-file', key: 'peer-key-file', url: flags['listen-peer-urls']?.split(',')[0] },
  ]
}

/** Undefined if another node answers, as it does while NAT rules bridge members that have swapped addresses. */
async function isServed(host: Host, path: string, url: string): Promise<boolean | undefined> {
  const { hostname, port } = new URL(url)
  const served = await host.network().servedCertificate(hostname.replace(/^\[|\]$/g, ''), Number(port || 443))
  const own = new X509Certificate(host.files.read(path)!)
  return served.subject === own.subject ? served.raw.equals(own.raw) : undefined
}
