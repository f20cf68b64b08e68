// Since 1.29 admin.conf has its rights only through one ClusterRoleBinding.
import { ADMIN_GROUP } from '#protocol/control-plane.ts'
import type { Host } from '../api/host.ts'
import { certificatesIn } from '../formats/certificate.ts'
import { ADMIN_CONF, readCredentials, SUPER_ADMIN_CONF } from './credentials.ts'

interface Binding {
  roleRef: { name: string }
  subjects?: { kind: string; name: string }[]
}

const RBAC = 'rbac.authorization.k8s.io'

export const ADMIN_BINDING_PATH = `/apis/${RBAC}/v1/clusterrolebindings/${ADMIN_GROUP}`

/** As kubeadm makes it. */
export const ADMIN_BINDING = {
  apiVersion: `${RBAC}/v1`,
  kind: 'ClusterRoleBinding',
  metadata: { name: ADMIN_GROUP },
  roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: 'cluster-admin' },
  subjects: [{ apiGroup: RBAC, kind: 'Group', name: ADMIN_GROUP }],
}

/** Why the API may refuse admin.conf. It is `unseen` where the host has no super-admin.conf to look with. */
export async function readAdminBinding(host: Host): Promise<'other-group' | 'unseen' | 'missing' | 'edited' | 'sound'> {
  const [certificate] = certificatesIn(readCredentials(host.files, ADMIN_CONF).cert?.toString())
  if (!certificate?.subject.split('\n').includes(`O=${ADMIN_GROUP}`)) return 'other-group'
  if (!host.files.stat(SUPER_ADMIN_CONF)) return 'unseen'
  const binding = await host.api(SUPER_ADMIN_CONF).get<Binding>(ADMIN_BINDING_PATH)
  if (!binding) return 'missing'
  const hasGroup = binding.subjects?.some(({ kind, name }) => kind === 'Group' && name === ADMIN_GROUP)
  return hasGroup && binding.roleRef.name === ADMIN_BINDING.roleRef.name ? 'sound' : 'edited'
}
