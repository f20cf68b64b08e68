// The files that rebuild this control plane on a host that has only kubeadm's packages.
import { basename, dirname, join } from 'node:path'
import type { Files, HasFiles } from '#agent/api/host.ts'
import { CNI_DIR } from '#agent/kubeadm/cni.ts'
import { KUBEADM_FLAGS } from '#agent/kubeadm/kubelet-command.ts'
import { KUBELET_DIR, readKubelet } from '#agent/kubeadm/kubelet.ts'
import { findEtcd } from '#agent/kubeadm/local-etcd.ts'
import { certificateFolders, pkiDir } from '#agent/kubeadm/pki.ts'
import { commandOf, findStrayManifests, hostPathOf, readStaticPods } from '#agent/kubeadm/static-pods.ts'
import { toggledPath, unitHoldPath } from '#agent/kubeadm/stopped-pods.ts'
import { serviceCommand, unitPaths } from '#agent/kubeadm/units.ts'
import { isWithin, walk } from '#agent/os/files.ts'
import { refuse } from '#lib/errors.ts'
import type { BackupFile } from '#lib/etcd/backup-format.ts'
import { FileSet } from './file-set.ts'

const KUBERNETES = '/etc/kubernetes'
const COMPONENTS = ['kube-apiserver', 'kube-controller-manager', 'kube-scheduler']
const KUBELET_FILES = [
  KUBEADM_FLAGS,
  join(KUBELET_DIR, 'instance-config.yaml'),
  '/etc/default/kubelet',
  '/etc/sysconfig/kubelet',
]
const IN_MEMORY = /^\/(?:proc|sys|dev|run|var\/run)(?:\/|$)/
/** These belong to the machine, even where a flag or a pod names them. */
const NOT_OURS = /^\/var\/log\/|^\/etc\/(?:hosts|resolv\.conf|localtime|machine-id)$/
const LOG_FLAG = /(?:^|-)log[-_](?:path|file)$/
const FILE_FLAG = /(?:file|config|key|certificate)$/
/** The fields by which a kubeconfig, or the settings of admission, authorization or kubelet, name further files. */
const REFERENCE =
  /\b(?:path|kube[cC]onfig(?:File)?|certificate-authority|client-(?:certificate|key)|tokenFile|caBundle|client(?:Cert|Key|CAFile)|tls(?:Cert|PrivateKey)File)["']?\s*:\s*["']?([^\s"',{}]+)/g

/** A path that a flag names. `hostPath` says where such a path is on the host. */
interface Named {
  owner: string
  flag: string
  path: string
  hostPath: (path: string) => string
}

export function readControlPlaneFiles(host: HasFiles): { files: BackupFile[]; warnings: string[] } {
  const { files } = host
  const set = new FileSet(files)
  const named = namedByFlags(host)
  const logs = named.flatMap(({ flag, path, hostPath }) => (LOG_FLAG.test(flag) ? hostPath(path) : []))
  const isFile = (path: string) => files.stat(path)?.type === 'file' && !logs.includes(path)
  const volumes = readStaticPods(host).flatMap(({ pod }) =>
    (pod.spec.volumes ?? []).flatMap(({ hostPath }) => hostPath ?? []),
  )
  const loose = [
    ...files.list(KUBERNETES).map((name) => join(KUBERNETES, name)),
    ...named.filter(({ flag }) => !LOG_FLAG.test(flag)).flatMap((each) => withReferences(files, each)),
    ...volumes.map(({ path }) => path),
    ...serviceFiles(host),
  ]
  const paths = [...folders(host).flatMap((folder) => withContents(host, folder)), ...loose.filter(isFile)]
  for (const path of paths.filter(isOurs)) set.add(path)
  // kubelet starts no pod while such a folder is missing.
  for (const volume of volumes)
    if ('type' in volume && volume.type === 'Directory' && !IN_MEMORY.test(volume.path)) set.add(volume.path)
  addManifests(host, set)
  const tooLarge = [...set.tooLarge].map((path) => `${path} is larger than 1 MiB, so it is not in the backup`)
  return { files: set.entries, warnings: [...missingFiles(files, named), ...tooLarge] }
}

function isOurs(path: string): boolean {
  return !IN_MEMORY.test(path) && !NOT_OURS.test(path) && !basename(path).startsWith('.nodemend-')
}

/** Those that are taken whole. etcd's certificates may lie in a folder of the system's, which is not. */
function folders(host: HasFiles): string[] {
  return [
    pkiDir(host),
    join(KUBERNETES, 'pki'),
    ...certificateFolders(host).filter((folder) => folder.includes('etcd')),
    readKubelet(host).flags['cert-dir'] ?? join(KUBELET_DIR, 'pki'),
    join(KUBERNETES, 'patches'),
    // Without a daemon that writes them, the rebuilt node would never be Ready.
    CNI_DIR,
  ]
}

/** Without etcd's data, and the copies of that which kubeadm leaves. */
function withContents(host: HasFiles, folder: string): string[] {
  const dataDir = findEtcd(host)?.dataDir
  const unwanted = [join(KUBERNETES, 'tmp'), ...(dataDir ? [join(dataDir, 'member')] : [])].map(host.files.realpath)
  const below = [...walk(host.files, host.files.realpath(folder))].map(([path]) => path)
  const manifests = host.files.realpath(readKubelet(host).manifestsDir)
  return [folder, ...below.filter((path) => ![...unwanted, manifests].some((top) => isWithin(path, top)))]
}

function serviceFiles(host: HasFiles): string[] {
  const { files } = host
  const etcd = findEtcd(host)
  const { configFiles, kubeconfig } = readKubelet(host)
  return [
    ...configFiles,
    kubeconfig,
    ...KUBELET_FILES,
    ...serviceCommand(files, 'kubelet').environmentFiles,
    // The others come with kubelet's package.
    ...unitPaths(files, 'kubelet').filter((path) => path.startsWith('/etc/')),
    ...(etcd?.runs === 'unit' ? etcd.sources.filter((path) => path !== unitHoldPath(etcd.service)) : []),
  ]
}

/** A pod that is held stopped must start after a restore, and a stray copy of a manifest must not. */
function addManifests(host: HasFiles, set: FileSet): void {
  const folder = readKubelet(host).manifestsDir
  const strays = findStrayManifests(host).map(({ stray }) => stray.path)
  const loaded = host.files.list(folder).flatMap((name) => (name.startsWith('.') ? [] : join(folder, name)))
  for (const path of loaded) if (!strays.includes(path)) set.add(path)
  for (const pod of readStaticPods(host)) if (pod.stopped) set.add(pod.path, basename(toggledPath(pod)))
}

function namedByFlags(host: HasFiles): Named[] {
  const etcd = findEtcd(host)
  const pods = readStaticPods(host).filter(({ name }) => COMPONENTS.includes(name))
  const of = (owner: string, flags: [string, string][], hostPath: Named['hostPath']) =>
    flags.flatMap(([flag, value]) =>
      // A value may be a list, or the `CERT,KEY:NAMES` of --tls-sni-cert-key.
      (value.match(/(?<=^|,)\/[^,:]+/g) ?? []).map((path) => ({ owner, flag, path, hostPath })),
    )
  const { 'bootstrap-kubeconfig': _, ...kubeletFlags } = readKubelet(host).flags
  return [
    ...pods.flatMap((pod) => of(pod.name, everyFlag(commandOf(pod.pod)), (path) => hostPathOf(pod, path))),
    ...(etcd ? of('etcd', Object.entries(etcd.flags), etcd.hostPath) : []),
    ...of('kubelet', Object.entries(kubeletFlags), (path) => path),
  ]
}

/** Also those that are repeated, as --service-account-key-file is during a rotation. */
function everyFlag(words: string[]): [flag: string, value: string][] {
  return words.flatMap((word, at) => {
    const [, flag, value = words[at + 1] ?? ''] = /^--?([\w-]+)(?:=(.*))?$/s.exec(word) ?? []
    return flag ? [[flag, value] as [string, string]] : []
  })
}

function withReferences(files: Files, { path, hostPath }: Named): string[] {
  const found = new Set([path])
  for (const each of found) {
    const info = files.stat(hostPath(each))
    const text = info?.type === 'file' && info.size <= 2 ** 20 ? files.readText(hostPath(each)) : undefined
    for (const [, other] of text?.matchAll(REFERENCE) ?? [])
      found.add(other!.startsWith('/') ? other! : join(dirname(each), other!))
  }
  return [...found].map(hostPath)
}

/** Without its encryption keys a backup is worthless, and it would push out those that have them. */
function missingFiles(files: Files, named: Named[]): string[] {
  const missing = named.filter(
    ({ flag, path, hostPath }) => FILE_FLAG.test(flag) && !LOG_FLAG.test(flag) && !files.stat(hostPath(path)),
  )
  return missing.map(({ owner, flag, path, hostPath }) => {
    const problem = `${hostPath(path)}, which ${owner} names in --${flag}, does not exist`
    if (flag === 'encryption-provider-config')
      refuse(problem, 'No Secret can be read without it. Copy it from another control plane, or from an older backup.')
    return `${problem}, so it is not in the backup`
  })
}
