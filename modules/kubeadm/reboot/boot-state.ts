// Which kernel runs, and the record of a reboot that has not been verified yet.
import type { Host } from '#agent/api/host.ts'
import { defineNote } from '#agent/kubeadm/repair-state.ts'
import { NodemendError } from '#lib/errors.ts'
import { isText, shape } from '#lib/shape.ts'
import { BOOT_ID_PATH } from '../../builtin/system/boot-id.ts'

export const REBOOT_NOTE = defineNote('reboot.json', 1, shape({ kernel: isText, from: isText }))

/** The kernel that was expected of a reboot that has happened, but has not been verified. */
export function unverifiedBoot(host: Host): string | undefined {
  const note = REBOOT_NOTE.read(host)
  return note && note.from !== bootId(host) ? note.kernel : undefined
}

export function runningKernel(host: Host): string {
  return readProcFile(host, '/proc/sys/kernel/osrelease')
}

export function bootId(host: Host): string {
  return readProcFile(host, BOOT_ID_PATH)
}

function readProcFile({ files }: Host, path: string): string {
  const value = files.readText(path)?.trim()
  if (value) return value
  throw new NodemendError('not-live', `Without ${path} it is not known what runs`)
}
