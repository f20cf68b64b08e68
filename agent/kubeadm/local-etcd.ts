import { basename, isAbsolute, join } from 'node:path'
import { isDict, type Dict } from '#lib/data.ts'
import type { Files, HasFiles } from '../api/host.ts'
import { parseFlags } from '../formats/flags.ts'
import { findStaticPod, flagsOf, hostPathOf, type StaticPod } from './static-pods.ts'
import { isInUse, serviceCommand, UNIT_FOLDERS, unitPaths, words } from './units.ts'
import { parseObject } from './yaml-object.ts'

/** The etcd member that a host runs, as its files say. */
export type LocalEtcd = {
  /** Without their dashes, also those that come from variables or from `--config-file`. */
  flags: Record<string, string>
  /** The files that hold them. */
  sources: string[]
  dataDir: string
  peerUrls: string[]
  /** Where a path that a flag names is on the host. */
  hostPath: (path: string) => string
} & ({ runs: 'static-pod'; pod: StaticPod } | { runs: 'unit'; service: string })

/** kubespray keeps events in a second cluster, whose unit is etcd-events. */
const SERVICE = /^etcd(?!.*(?:events|backup|defrag|gateway|proxy))[\w-]*(?=\.service$)/

export function findEtcd({ files }: HasFiles): LocalEtcd | undefined {
  const pod = findStaticPod({ files }, 'etcd')
  if (pod) {
    const hostPath = (path: string) => hostPathOf(pod, path)
    return { runs: 'static-pod', pod, ...settled(files, flagsOf(pod), [pod.path], hostPath, '/var/lib/etcd') }
  }
  const services = UNIT_FOLDERS.flatMap((folder) => files.list(folder)).flatMap((name) => SERVICE.exec(name)?.[0] ?? [])
  return [...new Set(services)]
    .sort()
    .map((service) => asUnit(files, service))
    .find(Boolean)
}

/** A unit that a package merely brought along is no member. One that is set up for others is, even while it is stopped. */
function asUnit(files: Files, service: string): LocalEtcd | undefined {
  const { argv, variables, environmentFiles, workingDirectory } = serviceCommand(files, service)
  const sources = [...unitPaths(files, service), ...environmentFiles.filter((path) => files.stat(path))]
  const hostPath = (path: string) => (isAbsolute(path) ? path : join(workingDirectory, path))
  const etcd = settled(files, etcdFlags(argv, variables), sources, hostPath)
  const isClustered = [...etcd.peerUrls, ...listed(etcd.flags['advertise-client-urls'])].some((url) => !isLocalUrl(url))
  const isEtcd = argv.some((word) => words(word).some((part) => /^etcd(?:-wrapper)?$/.test(basename(part))))
  const isWanted = isInUse(files, service) || files.stat(join(etcd.dataDir, 'member'))
  // With etcd's defaults it serves only its own host.
  const isUsed = isClustered || (isWanted && servesOwnApi(files, etcd.flags))
  return isEtcd && isUsed ? { runs: 'unit', service, ...etcd } : undefined
}

/** By scheme and port. kubeadm's own member has the same port as a package's, but never plain HTTP. */
function servesOwnApi(files: Files, flags: LocalEtcd['flags']): boolean {
  const apiServer = findStaticPod({ files }, 'kube-apiserver')
  const withoutHost = (url: string) => url.replace(/\/\/.*:|\/$/g, '')
  const served = clientListeners(flags).map(withoutHost)
  return listed(apiServer && flagsOf(apiServer)['etcd-servers']).some(
    (url) => isLocalUrl(url) && served.includes(withoutHost(url)),
  )
}

export function isForced({ flags }: LocalEtcd): boolean {
  return /^(?:1|t|true)$/i.test(flags['force-new-cluster'] ?? '')
}

export function clientListeners(flags: LocalEtcd['flags']): string[] {
  return listed(flags['listen-client-urls'] ?? 'http://localhost:2379')
}

/** etcd takes each flag from a variable too. A command line that a shell is to split comes as one word. */
export function etcdFlags(argv: string[], variables: Iterable<[string, string]>): Record<string, string> {
  const fromVariables = [...variables].flatMap(([name, value]) =>
    name.startsWith('ETCD_') && value ? [[name.slice(5).toLowerCase().replaceAll('_', '-'), value] as const] : [],
  )
  const script = argv.slice(2).join(' ')
  const line = argv[1] === '-c' ? words(script.replace(/\\?"|\\/g, '')) : argv
  return { ...Object.fromEntries(fromVariables), ...parseFlags(line) }
}

function settled(
  files: Files,
  given: Record<string, string>,
  sources: string[],
  hostPath: LocalEtcd['hostPath'],
  usualDataDir?: string,
) {
  const configFile = given['config-file'] && hostPath(given['config-file'])
  // With a file, etcd reads nothing else.
  const flags = configFile ? fromConfigFile(parseObject<Dict>(files.readText(configFile)) ?? {}) : given
  return {
    flags,
    sources: configFile ? [...sources, configFile] : sources,
    dataDir: hostPath(flags['data-dir'] || usualDataDir || `${flags.name ?? 'default'}.etcd`),
    peerUrls: listed(flags['initial-advertise-peer-urls']),
    hostPath,
  }
}

function fromConfigFile(config: Dict, prefix = ''): Record<string, string> {
  const entries = Object.entries(config).flatMap(([key, value]): [string, string][] => {
    if (isDict(value)) return Object.entries(fromConfigFile(value, key.startsWith('peer-') ? 'peer-' : ''))
    return value === null || value === '' ? [] : [[prefix + key, String(value)]]
  })
  return Object.fromEntries(entries)
}

/** The items of a flag such as `--etcd-servers`. */
export function listed(value: string | undefined): string[] {
  return value?.match(/[^\s,]+/g) ?? []
}

export function isLocalUrl(url: string): boolean {
  return /\/\/(?:127\.|localhost\b|\[::1\])/.test(url)
}
