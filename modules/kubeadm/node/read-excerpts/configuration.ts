// Which of a host's files are its configuration. Only those that are named here, or are of a known kind, are read out.
import { dirname, join } from 'node:path'
import type { Files, Host } from '#agent/api/host.ts'
import type { Syntax } from '#agent/formats/shareable.ts'
import { ENV_FILE } from '#agent/formats/shell-env.ts'
import { findBalancers, findVips } from '#agent/kubeadm/balancers.ts'
import { CNI_DIR } from '#agent/kubeadm/cni.ts'
import { NODE_SERVICES, serviceFiles } from '#agent/kubeadm/environment-files.ts'
import { KUBELET_DIR, readKubelet } from '#agent/kubeadm/kubelet.ts'
import { findEtcd } from '#agent/kubeadm/local-etcd.ts'
import { isInUse } from '#agent/kubeadm/units.ts'
import { orUndefined } from '#lib/data.ts'

export interface Candidate {
  path: string
  syntax?: Syntax
  /** Its text may be shown, once the secrets in it are hidden. */
  isWanted: (text: string) => boolean
}

const DEEPEST = 4
const MOST_IN_A_FOLDER = 200
const KINDS =
  /^\s{0,2}"?kind"?:\s*"?(?:Config|Policy|(?:Kubelet|Cluster|Init|Join|KubeProxy|KubeScheduler)Configuration)\b|^clusters:/m
const MANIFEST = /\bkind["']?:\s*["']?Pod\b|^\s*containers:/m
const RUNTIME_FOLDERS = ['/etc/containerd', '/etc/crio', '/etc/containers', '/etc/docker']
const KERNEL_FOLDERS = ['/etc/sysctl.d', '/usr/lib/sysctl.d', '/etc/modules-load.d']
const PLAIN_FILES = [
  ...['os-release', 'hosts', 'resolv.conf', 'fstab', 'sysctl.conf', 'modules', 'crictl.yaml', 'environment'].map(
    (name) => `/etc/${name}`,
  ),
  ...['config.yaml', 'instance-config.yaml', 'kubeadm-flags.env'].map((name) => join(KUBELET_DIR, name)),
  '/etc/kubernetes/kubelet.env',
  '/run/flannel/subnet.env',
]

/** The most telling come first. A reader that fails on a broken host costs only its own files. */
export function findConfiguration(host: Host): Candidate[] {
  const { files } = host
  const kubelet = orUndefined(() => readKubelet(host))
  const manifests = kubelet?.manifestsDir ?? '/etc/kubernetes/manifests'
  const etcd = orUndefined(() => findEtcd(host))
  const balancers = [orUndefined(() => findBalancers(host)), orUndefined(() => findVips(host))].flatMap<{
    sources: string[]
  }>((found) => found ?? [])
  const units = servicesOf(host).flatMap((service) => orUndefined(() => serviceFiles(files, service)) ?? [])
  const named = (paths: string[], syntax?: Syntax) => paths.map((path) => ({ path, syntax, isWanted: () => true }))
  const within = (folders: string[], isWanted: (path: string, text: string) => boolean) =>
    folders
      .flatMap((folder) => filesIn(files, folder))
      .map((path) => ({ path, isWanted: (text: string) => isWanted(path, text) }))
  const all: Candidate[] = [
    ...within([manifests], (_, text) => MANIFEST.test(text)),
    ...units.flatMap(({ path, format }) => named([path], format === ENV_FILE ? 'variables' : undefined)),
    ...named([...(kubelet?.configFiles ?? []), ...PLAIN_FILES, ...(etcd?.sources ?? [])]),
    ...named(
      balancers.flatMap(({ sources }) => sources),
      'balancer',
    ),
    ...within(RUNTIME_FOLDERS, (path) => /\.(?:toml|conf)$|\/(?:daemon|policy)\.json$/.test(path)),
    ...within([CNI_DIR], (path, text) => /\.conf(?:list)?$|\.json$/.test(path) || KINDS.test(text)),
    ...within(KERNEL_FOLDERS, (path) => path.endsWith('.conf')),
    ...within([kubelet?.kubeconfig ?? [], '/etc/kubernetes', join(KUBELET_DIR, 'pki')].flat(), (_, text) =>
      KINDS.test(text),
    ),
  ]
  const seen = new Set<string>()
  return all.filter(({ path }) => isFile(files, path) && !seen.has(path) && seen.add(path))
}

/** The units that make this host what it is. */
export function servicesOf(host: Host): string[] {
  const etcd = orUndefined(() => findEtcd(host))
  const balancers = ['haproxy', 'keepalived'].filter((service) => orUndefined(() => isInUse(host.files, service)))
  const wanted = [...NODE_SERVICES, ...(etcd?.runs === 'unit' ? [etcd.service] : []), ...balancers]
  return wanted.filter((service) => orUndefined(() => serviceFiles(host.files, service))?.length)
}

/** Links are followed, since kubespray's pki is one. kubeadm's backups are in tmp. */
function filesIn(files: Files, path: string, depth = 0): string[] {
  if (orUndefined(() => files.stat(path))?.type !== 'directory') return [path]
  if (depth === DEEPEST || (dirname(path) === '/etc/kubernetes' && path.endsWith('/tmp'))) return []
  const names = orUndefined(() => files.list(path)) ?? []
  return names.slice(0, MOST_IN_A_FOLDER).flatMap((name) => filesIn(files, join(path, name), depth + 1))
}

function isFile(files: Files, path: string): boolean {
  return orUndefined(() => files.stat(path))?.type === 'file'
}
