import { hasReached, isUnderWay } from '../../../../protocol/address-mapping.ts'
import type { Change } from '../../../../protocol/change.ts'
import type { addressesInCertificates as spec } from '../../../../protocol/modules/addresses.ts'
import { nodeName } from '../../../cluster/kubelet.ts'
import { fileOfFlag, readCertificate, withNames } from '../../../cluster/pki.ts'
import { findStaticPod, flagsOf } from '../../../cluster/static-pods.ts'
import { addressesIn } from '../../../formats/address-text.ts'
import { splitHostPort } from '../../../formats/address.ts'
import { namesOf } from '../../../formats/certificate.ts'
import type { Module, Plan } from '../../module.ts'
import { enter, ledgerFor, replacerOf, writeLedger } from './ledger.ts'

/** Each certificate, and the flag that gives the address which it must name. */
const CERTIFICATES = [
  { component: 'kube-apiserver', flag: 'tls-cert-file', address: 'advertise-address' },
  { component: 'etcd', flag: 'cert-file', address: 'advertise-client-urls' },
  { component: 'etcd', flag: 'peer-cert-file', address: 'initial-advertise-peer-urls' },
]

export const addressesInCertificates: Module<typeof spec> = ({ mapping, bridging }, host): Plan => {
  const underWay = isUnderWay(mapping)
  const ledger = ledgerFor(host, mapping)
  const own = underWay ? mapping.pairs.filter(({ node }) => node === nodeName(host)) : []
  const writes = CERTIFICATES.flatMap(({ component, flag, address }): Change[] => {
    const file = readCertificate(host, fileOfFlag(host, component, flag))
    if (!file) return []
    const now = namesOf(file.certificate)
    const lists = ledger.files[file.path] ?? [now]
    const advertised = addressesIn(flagsOf(findStaticPod(host, component)!)[address] ?? '').filter(
      (each) => each !== '0.0.0.0',
    )
    const wanted = [
      ...lists[0]!.map(replacerOf(underWay ? mapping.pairs : [])),
      // Added by someone else since the move began.
      ...now.filter((name) => !lists.flat().includes(name)),
      ...advertised.map(replacerOf(own)),
    ]
    if (component === 'kube-apiserver' && underWay && mapping.endpoint)
      wanted.push(splitHostPort(mapping.endpoint.to).host)
    if (flag === 'peer-cert-file' && bridging && mapping.bridge && !hasReached(mapping, 'members')) {
      wanted.push(...own.filter(({ peerPort }) => peerPort).map(({ from }) => from))
    }
    const write = withNames(host, file, wanted)
    if (write) enter(ledger, file.path, now, wanted)
    return write ? [{ kind: 'write', ...write, restoresAddresses: own.map(({ from }) => from) }] : []
  })
  return { changes: writes.length > 0 && underWay ? [...writeLedger(host, ledger), ...writes] : writes }
}
