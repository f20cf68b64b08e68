// What an upgrade would undo on a node, and the patches that keep it.
import type { Host } from '#agent/api/host.ts'
import { fieldAt, setField } from '#agent/formats/fields.ts'
import { joinedEndpoint } from '#agent/kubeadm/kubelet.ts'
import { controlPlanePods, findStaticPod } from '#agent/kubeadm/static-pods.ts'
import { parseObject } from '#agent/kubeadm/yaml-object.ts'
import { isDict, type Dict } from '#lib/data.ts'
import { fetchedPath, installedPath, versionOf } from '../releases/programs.ts'
import { KUBELET_CONFIG } from '../reset/kubelet-settings.ts'
import { isSameSetting, leavesOf } from '../settings/config-text.ts'
import { findHandEdits, type Kubeadm } from '../settings/hand-edits.ts'

/** How kubeadm writes a field that is not set. Each version knows more of them. */
const UNSET: unknown[] = ['', '0s', '0', 0]

export function fetchedKubeadm(host: Host, version: string): Kubeadm {
  return { program: fetchedPath(host, version, 'kubeadm'), version }
}

/** The installed kubeadm stays until the node's manifests are new, so one of the two wrote each of them. */
export async function manifestEdits(host: Host, configuration: string, next: string) {
  const installed = await versionOf(host, 'kubeadm')
  const own = installed ? [{ program: installedPath(host, 'kubeadm'), version: installed }] : []
  const kubeadms = [...own, fetchedKubeadm(host, next)]
  const pods = controlPlanePods(host)
  // The installed one may be too old for a configuration that another control plane has upgraded.
  const find = (pod: (typeof pods)[0]) =>
    findHandEdits(host, pod, configuration, kubeadms).catch(() =>
      findHandEdits(host, pod, configuration, kubeadms.slice(-1)),
    )
  const upgraded = findStaticPod(host, 'kube-apiserver') ? pods : []
  return Promise.all(upgraded.map(async (pod) => ({ pod, ...(await find(pod)) })))
}

/** A merge patch that turns the cluster's KubeletConfiguration into this node's. */
export function kubeletEdits(host: Host, ofCluster: string | undefined): Dict {
  const [own = {}, theirs = {}] = [host.files.readText(KUBELET_CONFIG), ofCluster].map((text) =>
    parseObject<Dict>(text),
  )
  const filledIn: Dict = {
    containerRuntimeEndpoint: joinedEndpoint(host.files),
    resolvConf: '/run/systemd/resolve/resolv.conf',
  }
  const patch: Dict = {}
  for (const [at, value] of leavesOf(own)) {
    const other = fieldAt(theirs, at)
    const isKubeadms = !other && (value === filledIn[at.join()] || (typeof value === 'string' && UNSET.includes(value)))
    if (!isKubeadms && !isSameSetting(value, other)) setField(patch, at, value)
  }
  for (const [at, value] of own.kind ? leavesOf(theirs) : []) {
    const isGone = fieldAt(own, at) === undefined && !UNSET.includes(value)
    if (isGone && at.slice(0, -1).every((_, end) => isDict(fieldAt(patch, at.slice(0, end + 1)) ?? {})))
      setField(patch, at, null)
  }
  return patch
}
