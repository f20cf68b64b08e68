import type { Signing, Unsigned } from '#protocol/signing.ts'
import { defaulted, defineSpec, flag, signature } from '#protocol/spec.ts'
import { mapping } from '../arguments.ts'

export const addressesInCertificates = defineSpec({
  name: 'addresses_in_certificates',
  about:
    "Reissues the API server's and etcd's certificates for the new addresses, from the same CA and with the same key.",
  args: {
    mapping,
    bridging: defaulted(flag, false, "Keep the old address in etcd's peer certificate for now."),
    keep_old: defaulted(
      flag,
      false,
      'Keep the old addresses that control planes still hold, since clients may use them.',
    ),
  },
  agent: signature<Signing, Unsigned>(),
})
