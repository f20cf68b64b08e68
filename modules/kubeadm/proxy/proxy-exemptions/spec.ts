import { defineSpec } from '#protocol/spec.ts'

export const proxyExemptions = defineSpec({
  name: 'proxy_exemptions',
  about:
    'Lists the destinations inside the cluster that this host knows of, which must not go through a proxy. A control plane knows them all.',
  args: {},
  returns: { no_proxy: 'Service and pod ranges, domains, and the addresses of the nodes, the API and etcd.' },
})
