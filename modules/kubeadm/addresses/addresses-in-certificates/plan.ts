import type { Change, Host, Plan, Planner, PlannerArgs } from '#agent/api/plan.ts'
import { addressesIn } from '#agent/formats/address-text.ts'
import { splitHostPort } from '#agent/formats/address.ts'
import { namesOf } from '#agent/formats/certificate.ts'
import { nodeName } from '#agent/kubeadm/kubelet.ts'
import { findEtcd } from '#agent/kubeadm/local-etcd.ts'
import { certificateFolders, certificatesBelow, etcdFiles, fileOfFlag, readCertificate } from '#agent/kubeadm/pki.ts'
import { withSigner, type Signer } from '#agent/kubeadm/signing.ts'
import { findStaticPod, flagsOf } from '#agent/kubeadm/static-pods.ts'
import { hasReached, isUnderWay, type AddressPair } from '../mapping.ts'
import { loadSavedMapping, recordAddresses, replacerOf, writeSavedMapping } from '../saved-mapping.ts'
import type * as specs from './spec.ts'

type Args = PlannerArgs<typeof specs.addressesInCertificates>

/** A certificate that the host serves, and the setting with the address that it must name. */
interface Use {
  serves: 'api' | 'etcd-clients' | 'etcd-peers'
  path: string | undefined
  advertised: string | undefined
}

export const addressesInCertificates: Planner<typeof specs.addressesInCertificates> = (args, host) =>
  withSigner(args, host, (signer) => mapCertificates(args, host, signer))

export function mapCertificates({ mapping, bridging, keep_old }: Args, host: Host, signer: Signer): Plan {
  const underWay = isUnderWay(mapping)
  const saved = loadSavedMapping(host, mapping)
  const own = underWay ? mapping.pairs.filter(({ node }) => node === nodeName(host)) : []
  const held = host.live ? host.network().addresses() : []
  const isHeld = ({ from }: AddressPair) => held.some(({ address }) => address === from)
  const all = findUses(host)
  const usesOfFile = (file: string) =>
    all.filter(({ path }) => path && host.files.realpath(path) === host.files.realpath(file))
  const served = all.flatMap(({ path }) => readCertificate(host, path) ?? [])
  // kubespray and KubeKey put every member's address in each certificate of etcd's CA, and keep them all on each host.
  const unserved = (underWay ? certificatesBelow(host, certificateFolders(host).slice(1)) : []).filter(
    ({ path, certificate }) => usesOfFile(path).length === 0 && !certificate.ca && signer.issuerOf(certificate),
  )
  const files = [
    ...served.filter((file, index) => served.findIndex(({ path }) => path === file.path) === index),
    ...unserved,
  ]

  const writes = files.flatMap((file): Change[] => {
    const uses = usesOfFile(file.path)
    const serves = (what: Use['serves']) => uses.some((use) => use.serves === what)
    const now = namesOf(file.certificate)
    const lists = saved.files[file.path] ?? [now]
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
    // etcd lets a peer in only if its certificate names the address that it comes from, which may be either.
    const kept =
      keep_old && underWay
        ? mapping.pairs.filter(({ controlPlane, lost }) => controlPlane && !lost)
        : serves('etcd-peers')
          ? own.filter(isHeld)
          : []
    wanted.push(...kept.map(({ from }) => from).filter((from) => lists[0]!.includes(from)))
    const write = signer.withNames(file, wanted, uses.length === 0)
    if (write) recordAddresses(saved, file.path, now, wanted)
    return write ? [{ kind: 'write', ...write, restoresAddresses: own.map(({ from }) => from) }] : []
  })
  return { changes: writes.length > 0 && underWay ? [...writeSavedMapping(host, saved), ...writes] : writes }
}

function findUses(host: Host): Use[] {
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
