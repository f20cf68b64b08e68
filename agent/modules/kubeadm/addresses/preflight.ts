import { hasReached, isUnderWay } from '../../../../protocol/address-mapping.ts'
import { NodemendError } from '../../../../protocol/errors.ts'
import type { checkAddressChange as spec } from '../../../../protocol/modules/addresses.ts'
import { findStaticPod } from '../../../cluster/static-pods.ts'
import { splitHostPort } from '../../../formats/address.ts'
import type { Module } from '../../module.ts'
import { iptablesFor } from './bridge.ts'
import { addressesInCertificates } from './certificates.ts'
import { addressesInFiles } from './files.ts'

export const checkAddressChange: Module<typeof spec> = async ({ mapping }, host) => {
  // Planning them finds a missing CA key, and a file that cannot be edited safely.
  await addressesInCertificates({ mapping, bridging: true }, host)
  await addressesInFiles({ mapping }, host)
  if (!host.live || !isUnderWay(mapping)) return {}

  const endpoint = mapping.endpoint && splitHostPort(mapping.endpoint.to).host
  if (endpoint && (await host.network().resolve(endpoint)).length === 0) {
    throw new NodemendError('refused', `This host cannot resolve the new endpoint ${endpoint}`, {
      hint: 'Add it to DNS or to /etc/hosts first.',
    })
  }
  if (!mapping.bridge || hasReached(mapping, 'members') || !findStaticPod(host, 'etcd')) return {}
  for (const program of new Set(mapping.pairs.filter(({ peerPort }) => peerPort).map(({ to }) => iptablesFor(to)))) {
    const { rc, stderr } = await host.query([program, '-w', '-t', 'nat', '-S', 'OUTPUT'])
    if (rc === 0) continue
    throw new NodemendError(
      'refused',
      `etcd's old addresses must be bridged, and ${program} does not work: ${stderr.trim()}`,
      {
        hint: `Install ${program} on every control plane.`,
      },
    )
  }
  return {}
}
