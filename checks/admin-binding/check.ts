import { defineCheck, PART, type Draft } from '#controller/doctor/check.ts'
import { ADMIN_GROUP } from '#protocol/control-plane.ts'

const BINDING = `ClusterRoleBinding ${ADMIN_GROUP}`
const UNLESS_REVOKED = 'If it was deleted to lock out a leaked admin.conf, leave it so: that copy would work again.'
const DIAGNOSES = {
  missing: {
    message: `The ${BINDING} is missing, so admin.conf has no rights`,
    advice: `${UNLESS_REVOKED} Otherwise this command creates it again.`,
  },
  unseen: {
    message: `admin.conf has no rights, so the ${BINDING} is probably missing`,
    advice: `${UNLESS_REVOKED} Otherwise run restore-admin-binding. It needs a working super-admin.conf, which \`kubeadm init phase kubeconfig super-admin\` writes on a host that has the CA's key.`,
  },
  edited: {
    message: `The ${BINDING} has been edited, so admin.conf has no rights`,
    advice: 'Find out why. To undo that, delete the binding with super-admin.conf, and run restore-admin-binding.',
  },
  sound: {
    message: 'admin.conf has no rights, although its ClusterRoleBinding is in place',
    advice:
      "With super-admin.conf, look at the ClusterRole cluster-admin. Check the API server's --authorization-mode.",
  },
  'other-group': {
    message: "admin.conf has no rights, since its user is not in kubeadm's group of administrators",
    advice:
      'Someone has replaced the file. Move it away, and write it again with `kubeadm init phase kubeconfig admin`.',
  },
}

export default defineCheck({
  id: 'admin-binding',
  finds: `an admin.conf that the API refuses everything, as when the ${BINDING} is gone`,
  after: ['node-prereqs'],
  before: ['pending-restart'],
  explains: [
    {
      sample: 'nodes is forbidden: User "kubernetes-admin" cannot list resource "nodes"',
      pattern: /forbidden: User \\?"kubernetes-admin/i,
      cause: 'the binding that gives admin.conf its rights is gone',
    },
  ],
  // Deleting the binding is also how a leaked admin.conf is revoked.
  repairs: { 'restore-admin-binding': 'manual' },
  needs: [],
  uses: ['adminRefusal', 'addresses'],
  evaluate({ adminRefusal, addresses }, { planes }): Draft[] {
    if (!adminRefusal) return []
    // As a rule only the first control plane has super-admin.conf, and it speaks for the others.
    const witness = planes.find((plane) => /missing|edited|sound/.test(plane.adminRefusal?.binding ?? ''))
    const binding = adminRefusal.binding === 'unseen' && witness ? witness.adminRefusal!.binding : adminRefusal.binding
    const hasKubeVip = addresses?.vips.some(({ program }) => program === 'kube-vip')
    return [
      {
        subject: 'admin.conf',
        severity: 'error',
        ...DIAGNOSES[binding],
        evidence: [adminRefusal.answer],
        symptoms: ['kubectl and kubeadm get "Forbidden", and so do the checks that need the API'],
        repair: binding === 'missing' ? { playbook: 'restore-admin-binding' } : undefined,
        // kube-vip takes its lease with admin.conf.
        breaks: hasKubeVip ? ['kube-vip', PART.endpoint] : [],
      },
    ]
  },
})
