import { defineSpec } from '#protocol/spec.ts'

export const podNetworks = defineSpec({
  name: 'pod_networks',
  about: 'Finds out which CNI the cluster runs, and which pod ranges its nodes have.',
  args: {},
  returns: { cnis: 'The known CNIs that have a DaemonSet.', ranges: 'The pod ranges, by node name.' },
  cluster: true,
})
