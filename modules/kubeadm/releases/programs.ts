// Where a host has the programs of Kubernetes, and of which version they are.
import { basename, join } from 'node:path'
import type { Host } from '#agent/api/host.ts'
import { kubeletCommand } from '#agent/kubeadm/kubelet-command.ts'
import { SYSTEM_PATH } from '#agent/os/processes.ts'
import { releaseIn } from '#lib/release.ts'

const ASKS: Record<string, string[]> = {
  kubeadm: ['version', '-o', 'short'],
  kubelet: ['--version'],
  kubectl: ['version', '--client'],
}

/** Where it is, or else where the packages put it. */
export function installedPath({ files }: Host, name: string): string {
  const [started = ''] = name === 'kubelet' ? kubeletCommand(files) : []
  if (started.startsWith('/') && basename(started) === name) return started
  return SYSTEM_PATH.map((folder) => join(folder, name)).find((path) => files.stat(path)) ?? `/usr/bin/${name}`
}

/** Undefined if it is missing or does not run. */
export async function versionOf(host: Host, name: string, path = installedPath(host, name)) {
  return releaseIn((await host.query([path, ...ASKS[name]!])).stdout.replaceAll('"', ' '))
}

/** Each run has its own, since a check takes no lock. */
export function fetchedFolder({ stateDir, runId }: Host, version = ''): string {
  return join(stateDir, 'releases', runId, version)
}

/** A program that `fetch_release` has put beside the installed one. */
export function fetchedPath(host: Host, version: string, name: string): string {
  return join(fetchedFolder(host, version), name)
}
