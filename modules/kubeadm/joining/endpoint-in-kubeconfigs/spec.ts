import { defineSpec, required } from '#protocol/spec.ts'
import { preflight } from '../../arguments.ts'
import { endpointType } from '../arguments.ts'

export const endpointInKubeconfigs = defineSpec({
  name: 'endpoint_in_kubeconfigs',
  about:
    "Points admin.conf, super-admin.conf and a worker's kubelet.conf at an endpoint, and restarts that kubelet. It fails " +
    "unless the endpoint leads to this cluster's API from this host.",
  args: { endpoint: required(endpointType, 'The endpoint.'), preflight },
})
