// Running kubeadm, in the ways that its versions differ.
import type { Host } from '#agent/api/host.ts'
import { asBookkeeping, notePath, writeFiles } from '#agent/kubeadm/repair-state.ts'
import { refuse } from '#lib/errors.ts'
import { minorOf } from '#lib/release.ts'
import type { Change } from '#protocol/change.ts'
import type { ClusterView } from './model.ts'

export async function kubeadmMinor(host: Host): Promise<number> {
  const { stdout, stderr } = await host.query(['kubeadm', 'version', '-o', 'short'])
  return minorOf(stdout) || refuse(`kubeadm does not run on this host: ${stderr.trim()}`, 'Install it.')
}

/** kubeadm would use these variables, and copy them into the manifests that it writes. */
export function withoutProxy({ environment }: Host): Record<string, null> {
  return Object.fromEntries(Object.keys(environment).flatMap((name) => (/_proxy$/i.test(name) ? [[name, null]] : [])))
}

/** With its port, which controlPlaneEndpoint may lack. */
export function endpointOf({ controlPlaneEndpoint, clusterInfo }: ClusterView): string {
  const { hostname, port } = new URL(clusterInfo!.server!)
  if (!controlPlaneEndpoint) return `${hostname}:${port || 443}`
  return /:\d+$/.test(controlPlaneEndpoint) ? controlPlaneEndpoint : `${controlPlaneEndpoint}:${port || 443}`
}

/** Up to 1.23 kubeadm takes the runtime for Docker only if its socket is given as a bare path. */
export function socketFor(path: string, minor: number): string {
  return minor >= 24 ? `unix://${path}` : path
}

/** kubeadm takes no other name beside `all`. */
export function ignoring(checks: string[]): string {
  return `--ignore-preflight-errors=${checks.includes('all') ? 'all' : checks.join()}`
}

/** Runs kubeadm once for each list of words. */
export function runWithConfig(host: Host, content: string, ...calls: string[][]): Change[] {
  const path = notePath(host, 'kubeadm.yaml')
  const env = withoutProxy(host)
  const run = (words: string[]): Change => ({ kind: 'command', argv: ['kubeadm', ...words, `--config=${path}`], env })
  return [...temporaryFiles(host, [{ path, content }]), ...calls.map(run)]
}

/** Secrets go in files that only root can read, and that last no longer than the block. */
export function temporaryFiles(host: Host, files: { path: string; content: string }[]): Change[] {
  const wanted = files.map((file) => ({ ...file, mode: 0o600 }))
  const changes = asBookkeeping(writeFiles(host, wanted, 0o700))
  return changes.map((change) => ({ ...change, temporary: change.kind === 'write' }))
}
