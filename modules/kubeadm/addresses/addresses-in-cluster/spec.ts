import { defineSpec } from '#protocol/spec.ts'
import { mapping } from '../arguments.ts'

export const addressesInCluster = defineSpec({
  name: 'addresses_in_cluster',
  about: "Replaces the old addresses in kubeadm-config, kube-proxy, cluster-info and the CNI's objects, once in each.",
  cluster: true,
  args: { mapping },
})
