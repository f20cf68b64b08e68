import type { Host } from '#agent/api/host.ts'
import { refuse } from '#lib/errors.ts'
import { hasProgram } from '../../builtin/system/programs.ts'
import { findAptEntry } from './apt-source.ts'
import { openApt } from './apt.ts'
import { findDnfSection, openDnf } from './dnf.ts'
import { installedPath } from './programs.ts'
import type { Repository, Wanted } from './repository.ts'

/** A host that has both is taken for the one that lists Kubernetes. */
export function managerOf(host: Host): 'apt' | 'dnf' | undefined {
  const [hasApt, hasDnf] = ['apt-get', 'dnf'].map((name) => hasProgram(host.files, name))
  if (hasDnf && (!hasApt || findDnfSection(host, ''))) return 'dnf'
  return hasApt ? 'apt' : undefined
}

export async function repositoryInUse(host: Host, version: string): Promise<string | undefined> {
  const manager = managerOf(host)
  return (manager === 'apt' ? await findAptEntry(host, version) : findDnfSection(host, version))?.url
}

export function openRepository(host: Host, wanted: Wanted): Promise<Repository> {
  const hint = 'Put the programs into a folder on this machine, and name it with `binaries_dir`.'
  const manager = managerOf(host) ?? refuse('This host has neither apt nor dnf', hint)
  const { realpath } = host.files
  for (const name of ['kubeadm', 'kubelet']) {
    const path = installedPath(host, name)
    if (realpath(path) !== realpath(`/usr/bin/${name}`)) refuse(`No package would replace ${path}`, hint)
  }
  return (manager === 'apt' ? openApt : openDnf)(host, wanted)
}
