import { defineSpec } from '#protocol/spec.ts'
import { mapping } from '../arguments.ts'

export const addressesInFiles = defineSpec({
  name: 'addresses_in_files',
  about:
    "Replaces the old addresses in manifests, kubeconfigs, kubelet's flags, /etc/hosts, no_proxy, and the settings " +
    'of etcd, balancers and VIPs. It is safe to repeat, even if two nodes have swapped addresses.',
  args: { mapping },
})
