// What a control plane's manifests have that kubeadm would not write, and the patches that keep it.
import { join } from 'node:path'
import type { Host } from '#agent/api/host.ts'
import { splitHostPort } from '#agent/formats/address.ts'
import { fieldAt } from '#agent/formats/fields.ts'
import type { Pod } from '#agent/formats/kube-objects.ts'
import { editsBetween, patchBetween, withEdits } from '#agent/formats/pod-edits.ts'
import { setKey } from '#agent/formats/yaml-edit.ts'
import { isKubeadmsVolume, PATCHES, patchName } from '#agent/kubeadm/manifest-edits.ts'
import { writeFiles } from '#agent/kubeadm/repair-state.ts'
import { findStaticPod, flagsOf, type StaticPod } from '#agent/kubeadm/static-pods.ts'
import { parseObject } from '#agent/kubeadm/yaml-object.ts'
import { minorOf, releaseIn } from '#lib/release.ts'
import type { Change } from '#protocol/change.ts'
import type { PodEdit } from '#protocol/control-plane.ts'
import { kubeadmsManifest } from '../plane-files/from-kubeadm.ts'

/** A program on the host, and the version that it has. */
export interface Kubeadm {
  program: string
  version: string
}

export interface Rendering {
  /** By default, the installed one. */
  program?: string
  /** By default, that of the configuration. */
  version?: string
  /** Where the API server is, on a host that has none yet. */
  endpoint?: { address: string; port: number }
}

const API_ANNOTATION = 'kubeadm.kubernetes.io/kube-apiserver.advertise-address.endpoint'
/** One version of kubeadm writes these, and the next does not. */
const PASSING_FLAG =
  /^(?:(?:experimental-)?(?:initial-corrupt-check=true|watch-progress-notify-interval=5s)|feature-gates=InitialCorruptCheck=true|(?:insecure-)?port=0)$/
const PASSING_PROBE =
  /^(?:probe-port|\/(?:healthz?|livez|readyz)(?:\?serializable=false|\?exclude=NOSPACE&serializable=true)?)$/

/** An upgrade goes by the annotation, whatever the flags say. */
export function apiEndpointOf(host: Host): { address: string; port: number } {
  const pod = findStaticPod(host, 'kube-apiserver')!
  const { 'advertise-address': address = '', 'secure-port': securePort = 6443 } = flagsOf(pod)
  const { host: noted, port } = splitHostPort(pod.pod.metadata.annotations?.[API_ANNOTATION] ?? '')
  return { address: noted || address, port: Number(port ?? securePort) }
}

/** What kubeadm would write on this host. */
export async function kubeadmsPod(host: Host, component: string, configuration: string, how: Rendering = {}) {
  const { program, version, endpoint: { address, port } = apiEndpointOf(host) } = how
  const text = version ? setKey(configuration, ['kubernetesVersion'], version) : configuration
  return parseObject<Pod>(await kubeadmsManifest(host, component, text, address, { program, port }))!
}

export function releaseOf({ pod }: StaticPod): string | undefined {
  return releaseIn(pod.spec.containers[0]!.image)
}

/** It compares with the kubeadm that wrote the manifest, if that is among those given. `written` is what that writes. */
export async function findHandEdits(host: Host, pod: StaticPod, configuration: string, kubeadms: Kubeadm[]) {
  const isEtcd = pod.name === 'etcd'
  const own = releaseOf(isEtcd ? findStaticPod(host, 'kube-apiserver')! : pod) ?? kubeadms[0]!.version
  const writer = kubeadms.find(({ version }) => minorOf(version) === minorOf(own))
  const { program, version } = writer ? { ...writer, version: own } : kubeadms.at(-1)!
  const written = await kubeadmsPod(host, pod.name, configuration, { program, version })
  // Some versions leave etcd's manifest as it is, so any earlier one may have written that.
  const isExact = writer && !isEtcd
  const edits = editsBetween(written, pod.pod).filter(
    (edit) => !isDerived(edit, [written, pod.pod]) && (isExact || !mayBeKubeadms(edit, written)),
  )
  return { edits, written }
}

/** kubeadm works these out anew from the host and the cluster. */
function isDerived({ at, value }: PodEdit, pods: Pod[]): boolean {
  const [part, name = '', key = ''] = at
  if (part === 'flag') return name.startsWith('initial-cluster')
  if (part === 'metadata') return name === 'creationTimestamp' || key.startsWith('kubeadm.kubernetes.io/')
  const [before, after] = pods.map(({ spec }) => {
    const mount = spec.containers[0]!.volumeMounts?.find(({ mountPath }) => mountPath === name)
    return part === 'mount' ? mount?.name : spec.volumes?.find((volume) => volume.name === name)?.name
  })
  // It mounts the folders of CAs that the host has at the time.
  return (part === 'mount' || part === 'volume') && !(before && value) && isKubeadmsVolume(before ?? after ?? '')
}

function mayBeKubeadms({ at, value }: PodEdit, written: Pod): boolean {
  const [part, name, , field] = at
  const { command = [], ...main } = written.spec.containers[0]!
  if (part === 'flag') {
    const old = command.filter((word) => word.startsWith(`--${name}=`)).map((word) => word.slice(2))
    const present = ((value ?? []) as string[]).map((each) => `${name}=${each}`)
    return [...old, ...present].every((word) => PASSING_FLAG.test(word))
  }
  if (part !== 'main' && part !== 'spec') return false
  if (value === undefined || name === 'ports') return true
  const sides = [value, fieldAt(main, at.slice(1))].map(String)
  return field === 'port'
    ? sides.includes('probe-port')
    : field === 'path' && sides.every((each) => PASSING_PROBE.test(each))
}

export function patchFor(pod: Pod, edits: PodEdit[]): object[] {
  return patchBetween(pod, JSON.parse(JSON.stringify(withEdits(pod, edits))))
}

/** Makes the folder hold these patches and no others. `folder` is absent if there are none. */
export function writePatches(host: Host, patches: Record<string, object>): { changes: Change[]; folder?: string } {
  const wanted = Object.entries(patches)
    .filter(([, patch]) => Object.keys(patch).length > 0)
    .map(([target, patch]) => ({
      path: join(PATCHES, patchName(target)),
      content: `${JSON.stringify(patch, null, 2)}\n`,
      mode: 0o600,
    }))
  const old = host.files.list(PATCHES).map((name) => join(PATCHES, name))
  const gone = old.filter((path) => !wanted.some((file) => file.path === path))
  return {
    changes: [...gone.map((path): Change => ({ kind: 'remove', path })), ...writeFiles(host, wanted, 0o700)],
    folder: wanted.length > 0 ? PATCHES : undefined,
  }
}
