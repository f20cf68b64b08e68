import type { BackupFile } from '#lib/etcd/backup-format.ts'
import type { Body } from '#protocol/messages.ts'
import { defineSpec, defineStep, required, signature } from '#protocol/spec.ts'
import { identity, restorePlan } from '../arguments.ts'

export const rebuildControlPlane = defineSpec({
  name: 'rebuild_control_plane',
  about:
    "Gives a fresh host the files of a backup's control plane, and that node's name. kubelet is left stopped, and the " +
    "control plane's pods are held stopped.",
  args: { plan: required(restorePlan, 'What check_etcd_restore gave.'), identity },
  agent: signature<{ files: SentFile[]; size: number; kubernetesVersion?: string }>(),
})

export type SentFile = Omit<BackupFile, 'content'> & { body?: Body }

/** Once the files are there. */
export const adoptRebuiltHost = defineStep<{ node: string; moved: boolean }>('adopt_rebuilt_host')
