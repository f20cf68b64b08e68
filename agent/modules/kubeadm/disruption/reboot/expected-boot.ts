import { CONTROL_PLANE } from '../../../../../protocol/control-plane.ts'
import type * as specs from '../../../../../protocol/modules/disruption/reboot.ts'
import { BOOT_ID_PATH } from '../../../../../protocol/boot-id.ts'
import { NodemendError } from '../../../../../protocol/errors.ts'
import { etcdUnitSettles, findEtcdUnit } from '../../../../cluster/running-etcd.ts'
import { staticPodSettles } from '../../../../cluster/running-pods.ts'
import { findStaticPod } from '../../../../cluster/static-pods.ts'
import type { Host } from '../../../../host/host.ts'
import type { Module, Wait } from '../../../module.ts'
import { asBookkeeping, notePath, readNote, writeNote } from '../../../../cluster/notes.ts'
import { refuse } from '../refuse.ts'

const NOTE = 'reboot.json'

export const expectBoot: Module<typeof specs.expectBoot> = ({ kernel }, host) => ({
  changes: writeNote(host, NOTE, { kernel, from: bootId(host) }),
})

export const verifyBoot: Module<typeof specs.verifyBoot> = ({ kernel, require_paths, timeout }, host) => {
  const hint = 'Check the default entry of its boot loader. It is not rebooted again unless you add `-e again=true`.'
  const runsKernel: Wait = {
    what: `kernel ${kernel}`,
    timeout: 0,
    until: () =>
      runningKernel(host) === kernel || refuse(`The host came back on ${runningKernel(host)}, not ${kernel}`, hint),
  }
  const paths = require_paths.map((path): Wait => {
    const until = () => host.files.lstat(path) !== undefined || 'it does not exist'
    return { what: path, timeout, until, hint: 'Check that this kernel provides it.' }
  })
  const pods = CONTROL_PLANE.filter((name) => findStaticPod(host, name)).map((name) => staticPodSettles(host, name))
  const etcd = findEtcdUnit(host)
  return {
    waits: [runsKernel, ...paths, ...(etcd ? [etcdUnitSettles(host, etcd)] : []), ...pods],
    result: { boot_id: bootId(host) },
  }
}

export const finishBoot: Module<typeof specs.finishBoot> = (_args, host) => ({
  changes: readNote(host, NOTE) ? asBookkeeping([{ kind: 'remove', path: notePath(host, NOTE) }]) : [],
})

/** The kernel that was expected of a reboot that has happened, and after which the node was not seen to work. */
export function unverifiedBoot(host: Host): string | undefined {
  const note = readNote<{ kernel: string; from: string }>(host, NOTE)
  return note && note.from !== bootId(host) ? note.kernel : undefined
}

export function runningKernel(host: Host): string {
  return fromKernel(host, '/proc/sys/kernel/osrelease')
}

function bootId(host: Host): string {
  return fromKernel(host, BOOT_ID_PATH)
}

function fromKernel({ files }: Host, path: string): string {
  const value = files.readText(path)?.trim()
  if (value) return value
  throw new NodemendError('not-live', `Without ${path} there is no telling what runs`)
}
