import { defaulted, defineSpec, flag, listOf, signature, text } from '#protocol/spec.ts'
import { version } from '../../releases/arguments.ts'
import type { ClusterStatus } from '../model.ts'

export const kubeadmUpgrade = defineSpec({
  name: 'kubeadm_upgrade',
  about:
    "Runs `kubeadm upgrade` with the kubeadm of `fetch_release`, without any proxy, and with patches that keep the node's " +
    'own edits. It waits for the control plane, and records on the host that the node has yet to be verified.',
  args: {
    version,
    apply: defaulted(flag, false, 'Run `upgrade apply`, as the first control plane must, and not `upgrade node`.'),
    ignore_preflight_errors: defaulted(listOf(text), [], 'Checks of kubeadm to ignore.'),
  },
  agent: signature<{ cluster: ClusterStatus; preview: boolean }>(),
})
