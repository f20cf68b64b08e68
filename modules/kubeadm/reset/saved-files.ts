// The copies of what `kubeadm reset` deletes.
import { join, relative } from 'node:path'
import type { Files, Host } from '#agent/api/host.ts'
import { KUBELET_DIR, readKubelet } from '#agent/kubeadm/kubelet.ts'
import { readCertificate } from '#agent/kubeadm/pki.ts'
import { notePath, writeFiles, type WantedFile } from '#agent/kubeadm/repair-state.ts'
import { readStaticPods } from '#agent/kubeadm/static-pods.ts'
import type { Change } from '#protocol/change.ts'
import type { Entry, ResetRecord } from './model.ts'
import { filesBelow } from './pki.ts'

export const SAVED_FOLDERS = ['pki', 'manifests', 'kubelet', 'kubernetes'] as const
type Folder = (typeof SAVED_FOLDERS)[number]

export const KUBERNETES_DIR = '/etc/kubernetes'
/** What a reset is meant to clear away in kubelet's folder. */
const KUBELET_STATE =
  /^(?:pods|plugins|plugins_registry|plugin-containers|device-plugins|pod-resources|checkpoints|image_manager|lost\+found|\w+_state|kubeadm-flags\.env|instance-config\.yaml|pki\/kubelet-client.*)$/
const KUBELET_OWN_FILES = /^(?:config\.(?:json|yaml)|\.dockercfg|seccomp(?:\/.*)?|pki|pki\/kubelet-server-.*)$/

export function savedPath(host: Host, ...names: string[]): string {
  return notePath(host, 'reset', ...names)
}

export function isInside(path: string, folder: string): boolean {
  return join(path, '/').startsWith(join(folder, '/'))
}

/** Where a file of the node is to be read: in its place, or after the wipe among the copies. */
export function whereIs(host: Host, record: ResetRecord, path: string): string {
  if (record.stage === 'saved') return path
  for (const folder of SAVED_FOLDERS.slice(0, 3)) {
    const place = placeOf(record, folder)
    // kubespray's pki is a link to ssl.
    const names = [relative(place, path), relative(host.files.realpath(place), host.files.realpath(path))]
    const name = names.find((each) => !each.startsWith('..'))
    if (name !== undefined) return savedPath(host, folder, name)
  }
  return path
}

/** `abandoned` are the paths in kubelet's folder that are neither its state nor known to be needed. */
export function listFilesToSave(host: Host, record: ResetRecord) {
  const { files } = host
  // A worker's admin.conf is the operator's own copy.
  const admins = ['super-admin.conf', !record.controlPlane && 'admin.conf']
  const wanted = { kubelet: kubeletNeeds(host), kubernetes: (name: string) => admins.includes(name) }
  const copies: WantedFile[] = []
  const entries: Entry[] = []
  for (const folder of SAVED_FOLDERS) {
    const place = placeOf(record, folder)
    const isWanted = folder === 'pki' || folder === 'manifests' ? Boolean : wanted[folder]
    for (const name of namesBelow(files, place, isWanted)) {
      const path = join(place, name)
      const { type, target, mode, uid, gid } = files.lstat(path)!
      if (type === 'directory') entries.push({ kind: 'mkdir', path, mode, uid, gid })
      if (type === 'link') entries.push({ kind: 'link', path, target: target! })
      if (files.stat(path)?.type === 'file') copies.push(copyOf(files, path, savedPath(host, folder, name)))
    }
  }
  const abandoned = files.list(KUBELET_DIR).filter((name) => !KUBELET_STATE.test(name) && !wanted.kubelet(name))
  return { copies, entries, abandoned: abandoned.map((name) => join(KUBELET_DIR, name)) }
}

export function restore(host: Host, record: ResetRecord, folder: Folder, wanted: (name: string) => boolean): Change[] {
  const [from, place] = [savedPath(host, folder), placeOf(record, folder)]
  const entries = record.entries.filter(({ path }) => isInside(path, place) && wanted(relative(place, path)))
  const copies = filesBelow(host.files, from)
    .filter(wanted)
    .map((name) => copyOf(host.files, join(from, name), join(place, name)))
  const rest = writeFiles(host, copies, 0o755).filter(
    (change) => !entries.some(({ path }) => 'path' in change && change.path === path),
  )
  return [...entries.filter(({ path }) => !host.files.lstat(path)), ...rest]
}

function placeOf({ pkiDir, manifestsDir }: ResetRecord, folder: Folder): string {
  return { pki: pkiDir, manifests: manifestsDir, kubelet: KUBELET_DIR, kubernetes: KUBERNETES_DIR }[folder]
}

/** Also whatever kubelet's settings or a static pod name there, such as the drop-ins of --config-dir. */
function kubeletNeeds(host: Host): (name: string) => boolean {
  const settings = JSON.stringify([readKubelet(host), readStaticPods(host).map(({ pod }) => pod)])
  const named = [...settings.matchAll(/\/var\/lib\/kubelet\/([^",\s]+)/g)].map(([, name]) => name!)
  // kubelet puts the time into the name of a certificate that it signs itself.
  const serving = readCertificate(host, join(KUBELET_DIR, 'pki/kubelet.crt'))?.certificate
  if (serving && !/@\d+$/m.test(serving.issuer)) named.push('pki/kubelet.crt', 'pki/kubelet.key')
  return (name) =>
    !KUBELET_STATE.test(name) &&
    (KUBELET_OWN_FILES.test(name) || named.some((each) => isInside(each, name) || isInside(name, each)))
}

/** Parents first. */
function namesBelow(files: Files, top: string, wanted: (name: string) => boolean, below = ''): string[] {
  const names = files.list(join(top, below)).map((name) => join(below, name))
  return names.filter(wanted).flatMap((name) => {
    const isFolder = files.lstat(join(top, name))?.type === 'directory'
    return [name, ...(isFolder ? namesBelow(files, top, wanted, name) : [])]
  })
}

function copyOf(files: Files, from: string, path: string) {
  const { mode, uid, gid } = files.stat(from)!
  return { path, content: files.read(from)!, mode, uid, gid }
}
