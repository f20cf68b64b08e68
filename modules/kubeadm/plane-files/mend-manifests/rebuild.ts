import type { Host } from '#agent/api/host.ts'
import type { Pod } from '#agent/formats/kube-objects.ts'
import { findDamage } from '#agent/formats/manifest-damage.ts'
import { ownAddresses } from '#agent/kubeadm/api-route.ts'
import { readProcess } from '#agent/kubeadm/container-process.ts'
import { DATABASE } from '#agent/kubeadm/etcd-data.ts'
import type { LostManifest } from '#agent/kubeadm/lost-manifests.ts'
import { listContainers } from '#agent/kubeadm/running-pods.ts'
import { findStaticPod, flagsOf, hostPathOf, type StaticPod } from '#agent/kubeadm/static-pods.ts'
import { parseObject } from '#agent/kubeadm/yaml-object.ts'
import { textOfFile } from '#agent/os/files.ts'
import { refuse } from '#lib/errors.ts'
import { releaseIn } from '#lib/release.ts'
import { listSome } from '#lib/words.ts'
import type { ClusterConfiguration } from '#protocol/control-plane.ts'
import { CONTROL_PLANE } from '#protocol/control-plane.ts'
import type { ClusterRecords } from '../cluster-records.ts'
import { cureManifest } from '../cures.ts'
import { flagsLeftIn, linesLeftOut, reindented, withFlags } from './salvage.ts'
import { advertisedBy, sourcesOf, type Source } from './sources.ts'

const ENCRYPTION = 'encryption-provider-config'

export function asPod({ name, path }: LostManifest, text: string): StaticPod {
  return { name, path, text, pod: parseObject<Pod>(text)!, stopped: false }
}

export async function rebuild(host: Host, lost: LostManifest, readRecords: () => Promise<ClusterRecords>) {
  const damaged = lost.damage ? textOfFile(host.files, lost.path)! : ''
  const corrected = lost.damage && reindented(damaged, lost.damage)
  if (corrected) return { text: corrected, why: 'correct its indentation', warnings: [] }

  const records = await readRecords()
  const passedOver: string[] = []
  for await (const source of sourcesOf(host, lost, records)) {
    const isPod = !findDamage(source.text, true) && asPod(lost, source.text).pod.metadata.name === lost.name
    const text = isPod ? await withLatestFlags(host, asPod(lost, source.text), source, damaged) : undefined
    const objection = text ? objectionTo(host, asPod(lost, text), source, records) : 'it is no manifest of that pod'
    if (objection) {
      passedOver.push(`${source.from} will not do, since ${objection}`)
      continue
    }
    const left = linesLeftOut(damaged, text!).map(String)
    const doubts = [
      source.doubt,
      left.length > 0 && `these lines of the damaged file are not taken over: ${listSome(left, 12)}`,
    ]
    const warnings = doubts.flatMap((doubt) => (doubt ? `${lost.path} is rebuilt from ${source.from}; ${doubt}.` : []))
    return { text: text!, why: `rebuild it from ${source.from}`, warnings }
  }
  refuse(
    [`There is nothing to rebuild ${lost.path} from`, ...passedOver].join('; '),
    'Restore it from a backup. An archive of backup-etcd has it under files/.',
  )
}

/** Those of its last container and of the damaged file. With `--force-new-cluster` a member would drop all others. */
async function withLatestFlags(host: Host, pod: StaticPod, { isLatest }: Source, damaged: string): Promise<string> {
  const [container] = host.live && !isLatest ? await listContainers(host, pod).catch(() => []) : []
  const running = (container && readProcess(host, container)?.args) ?? []
  const text = withFlags(withFlags(pod.text, running), flagsLeftIn(damaged))
  return cureManifest(text, { kind: 'flag', flag: 'force-new-cluster' })
}

function objectionTo(host: Host, pod: StaticPod, { isLatest }: Source, records: ClusterRecords): string | undefined {
  const [flags, address, { image = '' }] = [flagsOf(pod), advertisedBy(pod.pod), pod.pod.spec.containers[0]!]
  if (host.live && address && !isLatest && !ownAddresses(host).includes(address)) return `it has the address ${address}`
  if (pod.name === 'etcd') {
    const folder = hostPathOf(pod, flags['data-dir'] ?? '/var/lib/etcd')
    if (!host.files.stat(`${folder}/member/${DATABASE}`)) return `etcd would start empty in ${folder}`
    const [own, ofData] = [image, `:${records.etcdVersion}`].map((version) => /:v?(3\.\d+)/.exec(version)?.[1])
    return isLatest || !own || !ofData || own === ofData
      ? undefined
      : `it has etcd ${own}, and the data is of ${ofData}`
  }
  if (pod.name === 'kube-apiserver' && !flags[ENCRYPTION] && (records.isEncrypted || othersEncrypt(records)))
    return `it lacks the --${ENCRYPTION} that the cluster's Secrets need`
  const [version, wanted] = [releaseIn(image), versionsHere(host, records)]
  return isLatest || !version || wanted.length === 0 || wanted.includes(version)
    ? undefined
    : `it is of ${version}, and this host of ${wanted[0]}`
}

/** Only where the database cannot tell, as with an external etcd. */
function othersEncrypt({ mirrors, controlPlanes, etcdVersion }: ClusterRecords): boolean {
  return (
    !etcdVersion && mirrors.some(({ pod }) => controlPlanes.includes(pod.spec.nodeName!) && flagsOf(pod)[ENCRYPTION])
  )
}

function versionsHere(host: Host, { configuration }: ClusterRecords): string[] {
  const images = CONTROL_PLANE.map((name) => findStaticPod(host, name)?.pod.spec.containers[0]!.image)
  const own = images.flatMap((image) => releaseIn(image) ?? [])
  return own.length > 0
    ? own
    : [releaseIn(parseObject<ClusterConfiguration>(configuration)?.kubernetesVersion) ?? []].flat()
}
