import type { Signing, Unsigned } from '#protocol/signing.ts'
import { defineSpec, signature } from '#protocol/spec.ts'
import { preflight } from '../../arguments.ts'
import { withinDays } from '../arguments.ts'

export const renewCertificates = defineSpec({
  name: 'renew_certificates',
  about:
    'Renews the certificates of the control plane and etcd, and those in kubeconfigs, with the same keys and names. ' +
    "Any host of the inventory that has a CA's key signs for the others.",
  args: { within_days: withinDays, preflight },
  returns: {
    files: 'The files that were renewed.',
    left: 'The files that are due, and could not be renewed.',
    etcd: "Whether a certificate that this host's etcd member serves was renewed.",
  },
  agent: signature<Signing, Unsigned>(),
})
