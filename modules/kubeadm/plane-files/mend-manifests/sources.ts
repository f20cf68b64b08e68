// The places that a lost manifest can come from, the most faithful first.
import { join } from 'node:path'
import type { Host } from '#agent/api/host.ts'
import { addressesIn, replaceAddresses } from '#agent/formats/address-text.ts'
import { joinHostPort, nodeAddressesIn } from '#agent/formats/address.ts'
import { namesOf } from '#agent/formats/certificate.ts'
import type { Pod } from '#agent/formats/kube-objects.ts'
import { parseFlags } from '#agent/formats/flags.ts'
import { manifestOf } from '#agent/formats/stored-pod.ts'
import { replaceScalars } from '#agent/formats/yaml-edit.ts'
import { ownAddresses, recordedAddresses } from '#agent/kubeadm/api-route.ts'
import { kubeadmsPkiDir } from '#agent/kubeadm/kubeadm-pki.ts'
import { nodeName } from '#agent/kubeadm/kubelet.ts'
import type { LostManifest } from '#agent/kubeadm/lost-manifests.ts'
import { readCertificate } from '#agent/kubeadm/pki.ts'
import { commandOf } from '#agent/kubeadm/static-pods.ts'
import { textOfFile } from '#agent/os/files.ts'
import type { ClusterRecords, Mirror } from '../cluster-records.ts'
import { INSTALLERS_CONFIG, installersConfiguration, kubeadmsManifest } from '../from-kubeadm.ts'

export interface Source {
  /** Completes "rebuilt from". */
  from: string
  text: string
  /** What the operator should know if it is used. */
  doubt?: string
  /** It is what last ran on this host, whatever its version. */
  isLatest?: boolean
}

const UPGRADE_BACKUPS = '/etc/kubernetes/tmp'
/** Where people put a manifest to restart its pod. Only root can write there. */
const PARKING = ['/etc/kubernetes', '/root']

export async function* sourcesOf(
  host: Host,
  { name, path }: LostManifest,
  records: ClusterRecords,
): AsyncGenerator<Source> {
  const [node, address] = [nodeName(host), ownAddress(host)]
  const mirrorsOn = (owner: string) =>
    records.mirrors.filter(
      ({ pod: { metadata, spec } }) =>
        metadata.name === `${name}-${owner}` &&
        spec.nodeName === owner &&
        metadata.annotations?.['kubernetes.io/config.mirror'],
    )
  const doubtOf = ({ isWhole }: Mirror) =>
    isWhole ? undefined : 'that pod has fields that nodemend cannot read, which are left out'

  for (const mirror of mirrorsOn(node))
    yield {
      from: `its mirror pod in ${mirror.place}`,
      text: manifestOf(name, mirror.pod),
      doubt: doubtOf(mirror),
      isLatest: true,
    }

  for (const peer of address ? records.controlPlanes.filter((each) => each !== node) : [])
    for (const mirror of mirrorsOn(peer))
      yield {
        from: `the mirror pod of ${peer}, with this host's name and address`,
        text: adopted(name, mirror.pod, node, address!),
        doubt: doubtOf(mirror),
      }

  for (const copy of copiesOf(host, name))
    yield { from: copy, text: textOfFile(host.files, copy)!, doubt: 'any edit since that copy is lost' }

  const saved = host.savedText(path)
  if (saved)
    yield {
      from: `the journal of run ${saved.run}`,
      text: saved.text,
      doubt: 'that is how it was before that run, whose repair it may need again',
    }

  const installers = installersConfiguration(host)
  const configuration = installers ?? records.configuration
  if (configuration && address && host.live) {
    yield {
      from: `kubeadm and ${installers ? INSTALLERS_CONFIG : 'the ConfigMap kubeadm-config'}`,
      text: await kubeadmsManifest(host, name, configuration, address),
      doubt: 'patches, and edits that only the lost file had, are not in it',
    }
  }
}

/** Newest first. */
function copiesOf({ files, user }: Host, name: string): string[] {
  const backups = files.list(UPGRADE_BACKUPS).filter((folder) => folder.startsWith('kubeadm-backup-manifests'))
  const folders = [...PARKING, ...backups.map((folder) => join(UPGRADE_BACKUPS, folder))]
  const paths = folders.flatMap((folder) =>
    files.list(folder).flatMap((file) => (file.startsWith(`${name}.`) ? join(folder, file) : [])),
  )
  const isOwn = (path: string) => {
    const info = files.lstat(path)
    return info?.type === 'file' && info.uid === user.uid && (info.mode & 0o022) === 0 && info.size < 2 ** 20
  }
  return paths.filter(isOwn).sort((a, b) => files.stat(b)!.modified - files.stat(a)!.modified)
}

/** The one that a component's flags give as its host's. */
export function advertisedBy(pod: Pod): string | undefined {
  const flags = parseFlags(commandOf(pod))
  return nodeAddressesIn(addressesIn(flags['advertise-address'] ?? flags['initial-advertise-peer-urls'] ?? ''))[0]
}

function ownAddress(host: Host): string | undefined {
  const certified = readCertificate(host, join(kubeadmsPkiDir(host), 'apiserver.crt'))
  const held = ownAddresses(host)
  return [...recordedAddresses(host), ...(certified ? namesOf(certified.certificate) : [])].find((each) =>
    held.includes(each),
  )
}

function adopted(name: string, pod: Pod, node: string, address: string): string {
  const [peer, theirs] = [pod.spec.nodeName!, advertisedBy(pod)]
  const peersName = new RegExp(`(?<=[=/-])${peer.replaceAll('.', '\\.')}(?=$|[.-]\\w*\\.?(?:pem|crt|key)$)`)
  return replaceScalars(manifestOf(name, pod), (_, value) => {
    // These name all the members. A member that has its data takes their list from that.
    if (value.startsWith('--etcd-servers') && value.includes(',')) return undefined
    if (value.startsWith('--initial-cluster='))
      return value.includes(`${node}=`) ? undefined : `${value},${node}=https://${joinHostPort(address, 2380)}`
    return replaceAddresses(value, (found) => (found === theirs ? address : found)).replace(peersName, node)
  })
}
