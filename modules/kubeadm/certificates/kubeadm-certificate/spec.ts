import type { Signing, Unsigned } from '#protocol/signing.ts'
import { defaulted, defineSpec, flag, listOf, oneOf, required, signature } from '#protocol/spec.ts'
import { certificateName, withinDays } from '../arguments.ts'

const names = oneOf(
  'apiserver',
  'apiserver-kubelet-client',
  'apiserver-etcd-client',
  'front-proxy-client',
  'etcd-server',
  'etcd-peer',
  'etcd-healthcheck-client',
  'admin.conf',
  'super-admin.conf',
  'controller-manager.conf',
  'scheduler.conf',
)

export const kubeadmCertificate = defineSpec({
  name: 'kubeadm_certificate',
  about:
    'Renews one certificate, changes its names or reports on it. It keeps its key, and any host of the inventory that ' +
    "has the CA's key signs it. Nothing is restarted, so follow it with `static_pods`. A host that has no use for the " +
    'certificate skips it.',
  args: {
    name: required(names, 'As `kubeadm certs renew` names it.'),
    state: defaulted(oneOf('valid', 'info'), 'valid', '`info` only reports.'),
    within_days: withinDays,
    force: defaulted(flag, false, 'Renew it whenever it expires.'),
    add_sans: defaulted(listOf(certificateName), [], 'Host names and addresses that a serving certificate must have.'),
    remove_sans: defaulted(
      listOf(certificateName),
      [],
      'Those that it must not have. One that this host uses is refused.',
    ),
  },
  returns: {
    path: 'Its file.',
    subject: 'Whom it is for.',
    issuer: 'The CA that signed it.',
    not_after: 'When it expires, in ISO 8601.',
    days_left: 'Whole days until then, negative once it has expired.',
    sans: 'Its host names and addresses.',
  },
  agent: signature<Signing, Unsigned>(),
})
