import { defineSpec, signature } from '#protocol/spec.ts'
import type { NodeStatus } from '../model.ts'

export const upgradeStatus = defineSpec({
  name: 'upgrade_status',
  about:
    "Reads the versions of a node's manifests and programs, for `plan_upgrade`. It waits for a control plane that an " +
    'interrupted upgrade has left restarting. A host that is no node skips it.',
  args: {},
  agent: signature<{}, { status: Omit<NodeStatus, 'host'> }>(),
})
