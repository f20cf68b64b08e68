import { hasReached, isUnderWay } from '../../../../protocol/address-mapping.ts'
import type { Change } from '../../../../protocol/change.ts'
import type { addressesInCertificates as spec } from '../../../../protocol/modules/addresses.ts'
import type { ArgsOf } from '../../../../protocol/modules/spec.ts'
import type { Signing } from '../../../../protocol/signing.ts'
import { nodeName } from '../../../cluster/kubelet.ts'
import { findEtcd } from '../../../cluster/local-etcd.ts'
import { certificateFolders, certificatesBelow, etcdFiles, fileOfFlag, readCertificate } from '../../../cluster/pki.ts'
import { withSigner, type Signer } from '../../../cluster/signing.ts'
import { findStaticPod, flagsOf } from '../../../cluster/static-pods.ts'
import { addressesIn } from '../../../formats/address-text.ts'
import { splitHostPort } from '../../../formats/address.ts'
import { namesOf } from '../../../formats/certificate.ts'
import type { Host } from '../../../host/host.ts'
import type { Plan, Planner } from '../../module.ts'
import { enter, ledgerFor, replacerOf, writeLedger } from './ledger.ts'

type Args = ArgsOf<typeof spec>

/** A certificate that the host serves, and the setting with the address that it must name. */
interface Use {
  serves: 'api' | 'etcd-clients' | 'etcd-peers'
  path: string | undefined
  advertised: string | undefined
}

export const addressesInCertificates: Planner<Args & Signing> = (args, host) =>
  withSigner(args, host, (signer) => mapCertificates(args, host, signer))

export function mapCertificates({ mapping, bridging }: Args, host: Host, signer: Signer): Plan {
  const underWay = isUnderWay(mapping)
  const ledger = ledgerFor(host, mapping)
  const own = underWay ? mapping.pairs.filter(({ node }) => node === nodeName(host)) : []
  const all = usesOf(host)
  const usesOfFile = (file: string) =>
    all.filter(({ path }) => path && host.files.realpath(path) === host.files.realpath(file))
  const served = all.flatMap(({ path }) => readCertificate(host, path) ?? [])
  // kubespray and KubeKey put every member's address in each certificate of etcd's CA, and keep them all on each host.
  const spares = (underWay ? certificatesBelow(host, certificateFolders(host).slice(1)) : []).filter(
    ({ path, certificate }) => usesOfFile(path).length === 0 && !certificate.ca && signer.issuerOf(certificate),
  )
  const files = [
    ...served.filter((file, index) => served.findIndex(({ path }) => path === file.path) === index),
    ...spares,
  ]

  const writes = files.flatMap((file): Change[] => {
    const uses = usesOfFile(file.path)
    const serves = (what: Use['serves']) => uses.some((use) => use.serves === what)
    const now = namesOf(file.certificate)
    const lists = ledger.files[file.path] ?? [now]
    const advertised = addressesIn(uses.map((use) => use.advertised).join(' ')).filter((each) => each !== '0.0.0.0')
    const wanted = [
      ...lists[0]!.map(replacerOf(underWay ? mapping.pairs : [])),
      // Added by someone else since the move began.
      ...now.filter((name) => !lists.flat().includes(name)),
      ...advertised.map(replacerOf(own)),
    ]
    if (serves('api') && underWay && mapping.endpoint) wanted.push(splitHostPort(mapping.endpoint.to).host)
    if (serves('etcd-peers') && bridging && mapping.bridge && !hasReached(mapping, 'members')) {
      wanted.push(...own.filter(({ peerPort }) => peerPort).map(({ from }) => from))
    }
    const write = signer.withNames(file, wanted, uses.length === 0)
    if (write) enter(ledger, file.path, now, wanted)
    return write ? [{ kind: 'write', ...write, restoresAddresses: own.map(({ from }) => from) }] : []
  })
  return { changes: writes.length > 0 && underWay ? [...writeLedger(host, ledger), ...writes] : writes }
}

function usesOf(host: Host): Use[] {
  const [apiServer, etcd] = [findStaticPod(host, 'kube-apiserver'), findEtcd(host)?.flags]
  return [
    {
      serves: 'api',
      path: fileOfFlag(host, 'kube-apiserver', 'tls-cert-file'),
      advertised: apiServer && flagsOf(apiServer)['advertise-address'],
    },
    { serves: 'etcd-clients', path: etcdFiles(host, 'cert-file')[0], advertised: etcd?.['advertise-client-urls'] },
    {
      serves: 'etcd-peers',
      path: etcdFiles(host, 'peer-cert-file')[0],
      advertised: etcd?.['initial-advertise-peer-urls'],
    },
  ]
}
