import { defineSpec } from '#protocol/spec.ts'

export const adminBinding = defineSpec({
  name: 'admin_binding',
  about:
    "If the host's API server refuses admin.conf because the ClusterRoleBinding kubeadm:cluster-admins is missing, " +
    "creates that with the host's super-admin.conf, and waits until admin.conf works.",
  args: {},
})
