import { defaulted, defineSpec, defineStep, listOf, mapping, oneOf, required } from '#protocol/spec.ts'
import { origin, version } from '../../releases/arguments.ts'
import type { ClusterStatus } from '../model.ts'

export const planUpgrade = defineSpec({
  name: 'plan_upgrade',
  about:
    'Works out the versions on the way, one for each minor version, and which hosts have yet to reach each. It refuses ' +
    'a downgrade, a skew that Kubernetes does not allow, and a cluster that another tool manages.',
  args: {
    version,
    ...origin,
    hosts: required(mapping, 'What `upgrade_status` gave, by the name of each host.'),
    allow_installer: defaulted(listOf(oneOf('kubespray', 'cluster-api')), [], 'Go on although it manages the cluster.'),
  },
  returns: {
    steps: 'Each has a `version`, and the `hosts` that it is for.',
    under_way: 'Whether an upgrade has broken off.',
  },
  runOnce: true,
})

/** With `planesOnly`, `nodes` has only those with an API server, which spares a large cluster the list of them all. */
export const clusterStatus = defineStep<{ planesOnly?: boolean }, { cluster: ClusterStatus }>('cluster_status')
