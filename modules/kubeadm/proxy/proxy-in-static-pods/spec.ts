import { defineSpec } from '#protocol/spec.ts'
import { preflight } from '../../arguments.ts'
import { proxyArguments } from '../arguments.ts'

export const proxyInStaticPods = defineSpec({
  name: 'proxy_in_static_pods',
  about:
    'Removes or updates the proxy variables in the static pod manifests, and waits until the pods run that way and are healthy. ' +
    "It refuses to edit etcd's while another member is down.",
  args: { ...proxyArguments, preflight },
  returns: { files: 'The manifests that were edited.' },
})
