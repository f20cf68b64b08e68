// The mounts below the folders that `kubeadm reset` empties, whose data it would delete.
import type { Host } from '#agent/api/host.ts'
import { mountsBelow } from '#agent/os/mounts.ts'
import { NodemendError } from '#lib/errors.ts'
import type { ResetRecord } from './model.ts'
import { MANIFESTS } from './record.ts'

/** Emptied by some version of `kubeadm reset`, besides kubelet's, etcd's and the PKI folder. */
export const ALSO_EMPTIED = [
  MANIFESTS,
  '/etc/kubernetes/tmp',
  '/var/lib/cni',
  '/var/lib/dockershim',
  '/var/run/kubernetes',
]

/** A mount in these folders is no pod's volume, so it is not nodemend's to unmount. */
export function refuseForeignMounts(host: Host, { pkiDir, etcdDir }: ResetRecord): void {
  const [mount] = mountsInside(host, [...ALSO_EMPTIED, pkiDir, ...(etcdDir ? [etcdDir] : [])])
  if (!mount) return
  throw new NodemendError('mount-in-the-way', `${mount} is a mount point, and a reset would delete what is in it`, {
    hint: 'Unmount it and run again.',
  })
}

/** A folder that is itself a mount point stays mounted. */
export function mountsInside({ files }: Host, folders: string[]): string[] {
  const real = new Set(folders.map((folder) => files.realpath(folder)))
  return [...real].flatMap((folder) => mountsBelow(files, folder).filter((mount) => mount !== folder))
}
