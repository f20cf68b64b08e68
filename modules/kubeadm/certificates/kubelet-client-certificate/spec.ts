import type { Signing } from '#protocol/signing.ts'
import { defineSpec, optional, required, signature, text } from '#protocol/spec.ts'
import { madeBy, preflight } from '../../arguments.ts'
import { withinDays } from '../arguments.ts'

export const kubeletRenewalRequest = defineSpec({
  name: 'kubelet_renewal_request',
  about:
    "If kubelet's client certificate expires soon, makes a new key on the node and a request signed with the old one.",
  args: { within_days: withinDays, preflight },
  returns: { request: 'For sign_kubelet_renewal. It holds no secret, and is absent if nothing is due.' },
})

export const signKubeletRenewal = defineSpec({
  name: 'sign_kubelet_renewal',
  about: "Has a host with the CA's key issue a kubelet's new client certificate. It needs no API.",
  args: {
    request: required(
      madeBy<{ certificate: string; public_key: string; proof: string }>('kubelet_renewal_request', 'proof'),
      'The request.',
    ),
  },
  returns: { certificate: "In PEM. It is absent if no host of the inventory has the CA's key." },
  agent: signature<Pick<Signing, 'hasValidCa'>, { certificate?: string }>(),
})

export const kubeletClientCertificate = defineSpec({
  name: 'kubelet_client_certificate',
  about: "Puts kubelet's new client certificate and key in place, and restarts kubelet.",
  args: {
    certificate: optional(text, 'From sign_kubelet_renewal. Without it, only an interrupted renewal is finished.'),
  },
})
