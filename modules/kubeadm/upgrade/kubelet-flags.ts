// The flags that an older kubeadm gave kubelet, and that a newer kubelet no longer takes.
import type { Files } from '#agent/api/host.ts'
import { KUBEADM_FLAGS } from '#agent/kubeadm/kubelet-command.ts'
import { minorOf } from '#lib/release.ts'

/** With the first minor version that rejects each. None of them has had an effect since long before. */
const DROPPED: [flag: string, minor: number][] = [
  ['--network-plugin=cni', 24],
  ['--container-runtime=remote', 27],
  ['--pod-infra-container-image=[^\\s"]*', 35],
]

/** The new text of kubeadm-flags.env. */
export function withoutDroppedFlags(files: Files, version: string): string | undefined {
  const gone = DROPPED.filter(([, minor]) => minorOf(version) >= minor).map(([flag]) => flag)
  const text = files.readText(KUBEADM_FLAGS)
  return gone.reduce((each, flag) => each?.replace(new RegExp(` ${flag}|${flag} ?`, 'g'), ''), text)
}
