import type { Files } from '../api/host.ts'
import { serviceCommand, unitText, variablesIn, words } from './units.ts'

export const KUBEADM_FLAGS = '/var/lib/kubelet/kubeadm-flags.env'

/** What kubeadm's packages set up, for a tree that holds no unit. */
const PACKAGED_UNIT = `
EnvironmentFile=${KUBEADM_FLAGS}
EnvironmentFile=/etc/default/kubelet
EnvironmentFile=/etc/sysconfig/kubelet
ExecStart=kubelet $KUBELET_KUBEADM_ARGS $KUBELET_EXTRA_ARGS`

export function kubeletCommand(files: Files): string[] {
  const own = unitText(files, 'kubelet')
  return serviceCommand(files, 'kubelet', /^\s*ExecStart\s*=/m.test(own) ? own : own + PACKAGED_UNIT).argv
}

/** The flags that kubeadm gave kubelet when the node joined. */
export function kubeadmFlags(files: Files): string[] {
  return words(new Map(variablesIn(files.readText(KUBEADM_FLAGS) ?? '')).get('KUBELET_KUBEADM_ARGS') ?? '')
}
