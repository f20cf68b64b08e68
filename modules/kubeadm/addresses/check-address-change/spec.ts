import type { Signing, Unsigned } from '#protocol/signing.ts'
import { defineSpec, signature } from '#protocol/spec.ts'
import { mapping } from '../arguments.ts'

export const checkAddressChange = defineSpec({
  name: 'check_address_change',
  about:
    "Fails if the addresses could not be changed on this host: no host has a CA's key, iptables is missing, the new " +
    'endpoint does not resolve, or too many etcd members are unhealthy.',
  args: { mapping },
  agent: signature<Signing, Unsigned>(),
})
