import type { Planner } from '#agent/api/plan.ts'
import { answered } from '#agent/clients/kube-api.ts'
import { ADMIN_BINDING, ADMIN_BINDING_PATH, readAdminBinding } from '#agent/kubeadm/admin-binding.ts'
import { SUPER_ADMIN_CONF } from '#agent/kubeadm/credentials.ts'
import { refuse } from '#lib/errors.ts'
import { ADMIN_GROUP } from '#protocol/control-plane.ts'
import type * as specs from './spec.ts'

const OBSTACLES = {
  unseen: [
    `The API refuses admin.conf, and this host has no ${SUPER_ADMIN_CONF} to repair that with`,
    "Include the first control plane, or run `kubeadm init phase kubeconfig super-admin` on a host that has the CA's key.",
  ],
  edited: [
    `The ClusterRoleBinding ${ADMIN_GROUP} exists, but someone has changed its role or its subjects`,
    'If that was a mistake, delete it with super-admin.conf and run again.',
  ],
  sound: [
    `The API refuses admin.conf, although the ClusterRoleBinding ${ADMIN_GROUP} is in place`,
    "Look at the ClusterRole cluster-admin, and at the API server's --authorization-mode.",
  ],
  'other-group': [
    `The user of admin.conf is not in the group ${ADMIN_GROUP}, so the binding would not help it`,
    'Move the file away, and write it again with `kubeadm init phase kubeconfig admin`.',
  ],
} as const

export const adminBinding: Planner<typeof specs.adminBinding> = async (_args, host) => {
  const hasRights = async () => {
    try {
      await host.api().get('/api/v1/nodes?limit=1')
      return true
    } catch (error) {
      if (answered(403)(error)) return false
      throw error
    }
  }
  if (await hasRights()) return {}
  const binding = await readAdminBinding(host)
  if (binding !== 'missing') refuse(OBSTACLES[binding][0], OBSTACLES[binding][1])
  return {
    changes: [{ kind: 'api-create', path: ADMIN_BINDING_PATH, object: ADMIN_BINDING, kubeconfig: SUPER_ADMIN_CONF }],
    warnings: ['Every copy of admin.conf gets full rights again, wherever it is.'],
    waits: [
      { what: 'the API to accept admin.conf', timeout: 30, until: async () => (await hasRights()) || 'it refuses' },
    ],
  }
}
