import type { Host } from '#agent/api/host.ts'
import { compareReleases } from '#agent/formats/kernel-release.ts'
import { newerKernel, withBootEntry } from '#agent/kubeadm/boot-entry.ts'
import { NodemendError } from '#lib/errors.ts'
import { defineCollector, EVERY_ROLE } from '../collector.ts'

export const kernel = defineCollector({ on: EVERY_ROLE }, ({ host }) =>
  withBootEntry(host, (entry) => kernels(host, entry?.release)),
)

function kernels({ files }: Host, boots: string | undefined) {
  const running = files.readText('/proc/sys/kernel/osrelease')?.trim()
  if (!running) throw new NodemendError('not-live', 'it needs a running host, and nodemend_root is set')
  // The boot loader's choice counts whatever its flavour, as after a move from -generic to -aws.
  const chosen = boots && compareReleases(boots, running) > 0 ? boots : undefined
  return {
    running,
    newest: newerKernel(files, chosen ?? running) ?? chosen,
    boots,
    cgroupNamespaces: files.list('/proc/1/ns').includes('cgroup'),
  }
}
