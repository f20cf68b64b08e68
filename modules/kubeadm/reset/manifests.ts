// Which of kubeadm's manifests come back as the node had them, and what is the node's own in them.
import { basename, join } from 'node:path'
import type { Host } from '#agent/api/host.ts'
import { joinHostPort } from '#agent/formats/address.ts'
import { configuredFlags, ownFlags, ownParts } from '#agent/kubeadm/manifest-edits.ts'
import { commandOf, flagsOf, hostPathOf, podsIn, readManifest, type StaticPod } from '#agent/kubeadm/static-pods.ts'
import { refuse } from '#lib/errors.ts'
import { CONTROL_PLANE } from '#protocol/control-plane.ts'
import type { ClusterView, ResetRecord } from './model.ts'
import { whereIs } from './saved-files.ts'

export interface Manifest {
  component: string
  /** Absent where kubeadm is to write it afresh. */
  kept?: StaticPod
  /** Why it is not kept, unless the operator asked for that. */
  fault?: string
  /** What it has that kubeadm would not write: `--audit-log-path`, `volume audit`. */
  edits: string[]
}

const ENCRYPTION = 'encryption-provider-config'

export function readManifests(host: Host, record: ResetRecord, view: ClusterView, minor: number): Manifest[] {
  if (!record.controlPlane) return []
  return CONTROL_PLANE.filter((component) => component !== 'etcd' || record.etcdDir).map((component) => {
    const usual = whereIs(host, record, join(record.manifestsDir, `${component}.yaml`))
    const all = [...readManifest(host, usual), ...savedPods(host, record)]
    const pod = all.find(({ name }) => name === component)
    const text = host.files.readText(usual)
    const fault = pod ? component === 'etcd' && etcdFault(pod, record, minor) : text ? 'it is damaged' : 'it is missing'
    const words = pod ? commandOf(pod.pod) : (text?.match(/--[\w-]+(?:=[^\s"']*)?/g) ?? [])
    const edits = editsOf(component, words, pod, view)
    return { component, kept: fault || record.freshManifests ? undefined : pod, fault: fault || undefined, edits }
  })
}

export function savedPods(host: Host, record: ResetRecord): StaticPod[] {
  return podsIn(host, whereIs(host, record, record.manifestsDir))
}

/** Whether a file in the manifests' folder is one of kubeadm's four, or a copy that kubelet would take for one. */
export function kubeadmsFiles(host: Host, record: ResetRecord): (name: string) => boolean {
  const pods = savedPods(host, record).filter(({ name }) => CONTROL_PLANE.includes(name))
  const names = [...CONTROL_PLANE.map((component) => `${component}.yaml`), ...pods.map(({ path }) => basename(path))]
  return (name) => names.includes(name)
}

/** Refuses a manifest that could not start, and an API server that could not read the cluster's Secrets. */
export function checkManifest(host: Host, record: ResetRecord, view: ClusterView, manifest: Manifest): void {
  const { component, kept, fault, edits } = manifest
  if (kept) {
    for (const [flag, value] of Object.entries(flagsOf(kept))) {
      const path = hostPathOf(kept, value)
      const isRead =
        edits.includes(`--${flag}`) && /config$|(?:config|policy|auth)-file$/.test(flag) && value[0] === '/'
      if (isRead && !host.files.stat(path) && !host.files.stat(whereIs(host, record, path)))
        refuse(`${component} has --${flag}, and ${path} is missing`, 'Restore it, or add `-e fresh_manifests=true`.')
    }
  } else if (
    component === 'kube-apiserver' &&
    !configuredFlags(component, view.configuration).some(([flag]) => flag === ENCRYPTION)
  ) {
    if (!view.encrypts && (record.freshManifests || !edits.includes(`--${ENCRYPTION}`))) return
    refuse(
      `The manifest of ${component} would be written again from scratch${fault ? `, since ${fault}` : ''}, without the --${ENCRYPTION} that it needs to read Secrets`,
      'Give the node a whole manifest with that flag, or add the flag and its volume to the ConfigMap kubeadm-config.',
    )
  }
}

/** The member's own pod, set up to join those that there are now. A flag left from a recovery would split etcd. */
export function etcdPatch(etcd: StaticPod, { etcd: cluster }: ClusterView): object[] {
  const { name, 'initial-advertise-peer-urls': url } = flagsOf(etcd)
  const command = commandOf(etcd.pod).filter((word, index, words) =>
    [word, word.startsWith('-') ? '' : (words[index - 1] ?? '')].every(
      (each) => !/^--(?:initial-cluster(?:-state)?|force-new-cluster)(?:=|$)/.test(each),
    ),
  )
  command.push(`--initial-cluster=${[...cluster!.peers, `${name}=${url}`].join()}`, '--initial-cluster-state=existing')
  const { metadata, spec } = etcd.pod
  const [first, ...others] = spec.containers
  const parts = { metadata, spec: { ...spec, containers: [{ ...first, command, args: undefined }, ...others] } }
  return Object.entries(parts).map(([key, value]) => ({ op: 'replace', path: `/${key}`, value }))
}

function etcdFault(etcd: StaticPod, { controlPlane }: ResetRecord, minor: number): string | undefined {
  const flags = flagsOf(etcd)
  const url = `https://${joinHostPort(controlPlane!.advertiseAddress ?? '', 2380)}`
  if (minor < 22) return 'this kubeadm takes no patches'
  if (!flags.name || flags['initial-advertise-peer-urls'] !== url) return `kubeadm adds the member as ${url}`
  return flags['wal-dir'] && 'its --wal-dir holds the old member'
}

function editsOf(component: string, words: string[], found: StaticPod | undefined, view: ClusterView): string[] {
  const flags = ownFlags(component, words, view.configuration)
  if (!found) return flags
  const { image = '' } = found.pod.spec.containers[0]!
  return [
    ...flags,
    ...ownParts(found, view.configuration),
    ...(component === 'etcd' || image.includes(`:${view.kubernetesVersion}`) ? [] : [`image ${image}`]),
  ]
}

export function clustersEtcdDir({ configuration }: ClusterView): string {
  return configuration?.etcd?.local?.dataDir ?? '/var/lib/etcd'
}

/** The name of kubeadm's preflight check that etcd's folder is empty. */
export function etcdDirCheck(view: ClusterView): string {
  return `DirAvailable-${clustersEtcdDir(view).replaceAll('/', '-')}`
}
