import { X509Certificate } from 'node:crypto'
import { join } from 'node:path'
import { isDict, orUndefined, type Dict } from '#lib/data.ts'
import type { Files, HasFiles, Host } from '../api/host.ts'
import { parseFlags } from '../formats/flags.ts'
import { walk } from '../os/files.ts'
import { showUnit } from '../os/systemd.ts'
import { readCredentials } from './credentials.ts'
import { kubeletCommand } from './kubelet-command.ts'
import { isIncomplete, salvageConfig } from './kubelet-config-text.ts'
import { isInUse, readHostname, unitText } from './units.ts'
import { parseObject } from './yaml-object.ts'

export interface KubeletConfig {
  staticPodPath?: string
  containerRuntimeEndpoint?: string
  failSwapOn?: boolean
  cgroupDriver?: string
  clusterDomain?: string
  serverTLSBootstrap?: boolean
  protectKernelDefaults?: boolean
  clusterDNS?: string[]
  resolvConf?: string
  cpuManagerPolicy?: string
  memoryManagerPolicy?: string
  featureGates?: Record<string, boolean>
}

/** kubelet as its files say that it starts. */
export interface Kubelet {
  /** Without their dashes. */
  flags: Record<string, string>
  config: KubeletConfig
  /** Its main file is gone or damaged, so what `config` lacks need not be kubelet's default. */
  isConfigLost: boolean
  /** The main file, then the drop-ins of `--config-dir` in the order in which they count. */
  configFiles: string[]
  /** With symlinks resolved, as the mount table has it. */
  rootDir: string
  manifestsDir: string
  kubeconfig: string
}

export const KUBELET_DIR = '/var/lib/kubelet'
export const DOCKERSHIM = '/var/run/dockershim.sock'
const USUAL_SOCKETS = ['/run/containerd/containerd.sock', '/run/crio/crio.sock', '/run/cri-dockerd.sock']

const ofSnapshots = new WeakMap<Files, Kubelet>()

export function readKubelet({ files }: HasFiles): Kubelet {
  const kubelet = ofSnapshots.get(files) ?? readAfresh(files)
  if (files.isSnapshot) ofSnapshots.set(files, kubelet)
  return kubelet
}

function readAfresh(files: Files): Kubelet {
  const flags = parseFlags(kubeletCommand(files))
  const dropIns = flags['config-dir'] ? [...walk(files, files.realpath(flags['config-dir']))].map(([path]) => path) : []
  const configFiles = [
    flags.config ?? join(KUBELET_DIR, 'config.yaml'),
    ...dropIns.filter((path) => path.endsWith('.conf') && files.stat(path)?.type === 'file'),
  ]
  const texts = configFiles.map((path) => files.readText(path))
  const isConfigLost = 'config' in flags && isIncomplete(texts[0])
  if (isConfigLost) texts[0] = salvageConfig(texts[0]).text
  const config = texts.map((text) => parseObject<Dict>(text) ?? {}).reduce(merged) as KubeletConfig
  return {
    flags,
    config,
    isConfigLost,
    configFiles,
    rootDir: files.realpath(flags['root-dir'] ?? KUBELET_DIR),
    manifestsDir: flags['pod-manifest-path'] || config.staticPodPath || '/etc/kubernetes/manifests',
    kubeconfig: flags.kubeconfig ?? '/etc/kubernetes/kubelet.conf',
  }
}

/** As kubelet lays a drop-in over what it has: a JSON merge patch. */
export function merged(base: Dict, patch: Dict): Dict {
  const entries = Object.entries({ ...base, ...patch }).filter(([, value]) => value !== null)
  return Object.fromEntries(
    entries.map(([key, value]) => [key, isDict(base[key]) && isDict(value) ? merged(base[key], value) : value]),
  )
}

/** Undefined while kubelet does not run. */
export async function runningKubeletFlags(host: Host): Promise<Record<string, string> | undefined> {
  const { MainPID } = await showUnit(host, 'kubelet.service')
  const commandLine = Number(MainPID) ? host.files.readText(`/proc/${MainPID}/cmdline`) : undefined
  return commandLine ? parseFlags(commandLine.split('\0')) : undefined
}

/** kubelet's own certificate and key, which it rotates by itself. */
export function kubeletClientPem({ flags, rootDir }: Kubelet): string {
  return join(flags['cert-dir'] ?? join(rootDir, 'pki'), 'kubelet-client-current.pem')
}

/** Also if it has lost its kubeconfig since. A reset leaves neither a certificate nor pods, and a failed join makes none. */
export function hasJoined({ files }: HasFiles): boolean {
  const kubelet = readKubelet({ files })
  if (files.stat(kubelet.kubeconfig) || files.lstat(kubeletClientPem(kubelet))) return true
  return files.stat('/etc/kubernetes/pki/ca.crt') !== undefined && files.list(join(kubelet.rootDir, 'pods')).length > 0
}

/** The name that the node is registered under, which need not be the host's. */
export function nodeName({ files }: HasFiles): string {
  const { flags, kubeconfig } = readKubelet({ files })
  const name = flags['hostname-override'] || certifiedName(files, kubeconfig) || readHostname(files)
  return name.trim().toLowerCase()
}

/** By kubelet's own file, where the kubeconfig is lost. */
export function certifiedName(files: Files, kubeconfig: string): string | undefined {
  const pem =
    orUndefined(() => readCredentials(files, kubeconfig).cert) ?? files.read(kubeletClientPem(readKubelet({ files })))
  return orUndefined(() => /^CN=system:node:(.+)$/m.exec(new X509Certificate(pem!).subject)?.[1])
}

/** The path of the container runtime's socket; DOCKERSHIM where kubelet drives Docker itself. */
export function criSocket({ files }: HasFiles): string {
  const { flags, config } = readKubelet({ files })
  // Only a kubelet without dockershim has that setting.
  const configured = config.containerRuntimeEndpoint || joinedEndpoint(files)
  const endpoint = flags['container-runtime-endpoint'] || configured
  const runtime = flags['container-runtime'] ?? (flags['network-plugin'] && !endpoint ? 'docker' : 'remote')
  // Those flags may be left over from the days of dockershim.
  const has = (service: string) => unitText(files, service) !== ''
  if (runtime !== 'remote' && !configured && (has('docker') || !['containerd', 'crio'].some(has))) return DOCKERSHIM
  return endpoint?.replace(/^unix:\/\//, '') ?? USUAL_SOCKETS.find((path) => files.stat(path)) ?? USUAL_SOCKETS[0]!
}

/** The runtime's endpoint as kubeadm has noted it since 1.34, which outlasts a lost config.yaml. */
export function joinedEndpoint(files: Files): string | undefined {
  const noted = parseObject<KubeletConfig>(files.readText(join(KUBELET_DIR, 'instance-config.yaml')))
  return noted?.containerRuntimeEndpoint || undefined
}

/** The service behind a runtime's socket. cri-dockerd's is cri-docker, except where kubespray has installed it. */
export function runtimeService(socket: string, files?: Files): string {
  const service = /cri-docker|docker|crio|containerd/.exec(socket)?.[0] ?? 'containerd'
  if (service !== 'cri-docker' || !files || isInUse(files, service)) return service
  return /^\s*ExecStart/m.test(unitText(files, 'cri-dockerd')) ? 'cri-dockerd' : service
}
