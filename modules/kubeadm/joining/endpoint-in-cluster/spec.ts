import { defineSpec, required, signature } from '#protocol/spec.ts'
import { endpointType } from '../arguments.ts'

export const endpointInCluster = defineSpec({
  name: 'endpoint_in_cluster',
  about:
    "Gives a cluster its controlPlaneEndpoint: in kubeadm-config, cluster-info and kube-proxy's ConfigMap. It recreates " +
    "kube-proxy's pods one node at a time. The API servers' certificates must have the name already.",
  args: { endpoint: required(endpointType, 'The endpoint.') },
  agent: signature<{}, { stale: string[] }>(),
})
