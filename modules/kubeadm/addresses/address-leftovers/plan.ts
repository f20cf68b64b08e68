import { join } from 'node:path'
import type { Host, Plan, Planner } from '#agent/api/plan.ts'
import { addressesIn } from '#agent/formats/address-text.ts'
import { certificatesIn, namesOf } from '#agent/formats/certificate.ts'
import { controllerOf, fullName, type KubeObject, type Pod } from '#agent/formats/kube-objects.ts'
import { readKubelet } from '#agent/kubeadm/kubelet.ts'
import { mountsBelow } from '#agent/os/mounts.ts'
import { orUndefined } from '#lib/data.ts'
import { isUnderWay, type AddressMapping } from '../mapping.ts'
import type * as specs from './spec.ts'

const LARGEST_FILE = 1024 * 1024
const COLLECTIONS = {
  ConfigMap: '/api/v1/configmaps',
  DaemonSet: '/apis/apps/v1/daemonsets',
  Deployment: '/apis/apps/v1/deployments',
  StatefulSet: '/apis/apps/v1/statefulsets',
  CronJob: '/apis/batch/v1/cronjobs',
  Service: '/api/v1/services',
  PersistentVolume: '/api/v1/persistentvolumes',
}

interface Leftover {
  place: string
  addresses: string[]
}

export const addressLeftovers: Planner<typeof specs.addressLeftovers> = ({ mapping }, host) => {
  const gone = goneAddresses(mapping)
  const { rootDir } = readKubelet(host)
  const volumes = ['pods', 'plugins'].map((name) => join(rootDir, name))
  // A file system of its own is searched only where it is one of these.
  const tops =
    gone.length > 0 ? ['/etc/kubernetes', rootDir, '/etc/cni', '/etc/systemd/system', '/etc', '/usr/local/etc'] : []
  const paths = tops.flatMap((top) =>
    filesBelow(host, host.files.realpath(top), [...volumes, ...mountsBelow(host.files, top)]),
  )
  return report(
    [...new Set(paths)].map((place) => {
      // A file that cannot be read must not fail a repair at its very end.
      const text = orUndefined(() => host.files.readText(place)) ?? ''
      const certificates = certificatesIn(text).filter(({ subjectAltName }) => subjectAltName)
      const named = [...addressesIn(text), ...certificates.flatMap(namesOf)]
      return { place, addresses: gone.filter((address) => named.includes(address)) }
    }),
  )
}

export const addressLeftoversInCluster: Planner<typeof specs.addressLeftoversInCluster> = async ({ mapping }, host) => {
  if (!isUnderWay(mapping)) return report([])
  const gone = goneAddresses(mapping)
  const found: Leftover[] = []
  const search = (kind: string, { metadata, data, spec }: KubeObject & { data?: unknown; spec?: unknown }) => {
    const named = addressesIn(JSON.stringify(data ?? spec ?? '').replace(/\\[ntr]/g, ' '))
    found.push({ place: `${kind} ${fullName(metadata)}`, addresses: gone.filter((address) => named.includes(address)) })
  }
  for (const [kind, path] of Object.entries(COLLECTIONS))
    for (const object of await host.api().list<KubeObject>(path)) search(kind, object)
  const pods = await host.api().list<Pod>('/api/v1/pods', { fieldSelector: 'status.phase=Running' })
  for (const pod of pods.filter((each) => !controllerOf(each))) search('Pod', pod)

  const plan = report(found)
  for (const { metadata, spec } of pods.filter((pod) => pod.spec.hostNetwork && controllerOf(pod)?.kind !== 'Node')) {
    const pair = mapping.pairs.find(({ node }) => node === spec.nodeName)
    const isOlder = Date.parse(metadata.creationTimestamp!) + 1000 < Date.parse(mapping.objectsAt ?? '')
    if (!pair || !isOlder || metadata.deletionTimestamp) continue
    plan.warnings.push(
      `Pod ${fullName(metadata)} uses the host's network and was started at ${pair.from}. A storage monitor needs its own procedure.`,
    )
  }
  return plan
}

/** An old address that another node has taken cannot be told from that node's. */
function goneAddresses(mapping: AddressMapping): string[] {
  const taken = new Set(mapping.pairs.map(({ to }) => to))
  return isUnderWay(mapping) ? mapping.pairs.map(({ from }) => from).filter((address) => !taken.has(address)) : []
}

function filesBelow(host: Host, folder: string, excluded: string[]): string[] {
  return (orUndefined(() => host.files.list(folder)) ?? []).flatMap((name) => {
    const path = join(folder, name)
    const info = excluded.includes(path) ? undefined : host.files.lstat(path)
    if (info?.type === 'directory') return filesBelow(host, path, excluded)
    return info?.type === 'file' && info.size <= LARGEST_FILE ? [path] : []
  })
}

function report(found: Leftover[]): Plan & { warnings: string[] } {
  const leftovers = found.filter(({ addresses }) => addresses.length > 0)
  return {
    result: { leftovers },
    warnings: leftovers.map(({ place, addresses }) => `${place} still names ${addresses.join(', ')}`),
  }
}
