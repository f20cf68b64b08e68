// The kernel modules that a node needs, and whether the next boot loads them.
import { join } from 'node:path'
import type { Files, HasFiles } from '../api/host.ts'
import { bootConfig, configLines, wantedUnits, type ConfigLine } from './boot-config.ts'
import { readCniFiles } from './cni-state.ts'
import { isBare } from './node-units.ts'
import { unitText } from './units.ts'

export interface KernelModule {
  name: string
  isLoaded: boolean
  /** The kernel loads it when it is first used, or something loads it at boot. */
  returns: boolean
  /** The lines of modprobe.d that keep it out. */
  bans: ConfigLine[]
}

const OVERLAY_SNAPSHOTS = '/var/lib/containerd/io.containerd.snapshotter.v1.overlayfs/snapshots'

/** Those that are built into the kernel are left out. */
export function neededModules({ files }: HasFiles): KernelModule[] {
  const modules: KernelModule[] = []
  const hasOverlay = /\boverlay$/m.test(files.readText('/proc/filesystems') ?? '')
  const wantsOverlay = isBare({ files }) || files.list(OVERLAY_SNAPSHOTS).length > 0
  if (isLoaded(files, 'overlay') || (wantsOverlay && !hasOverlay))
    modules.push({ name: 'overlay', isLoaded: hasOverlay, returns: true, bans: bansOf(files, 'overlay', ['install']) })
  const isBuiltIn = files.stat('/proc/sys/net/bridge') && !isLoaded(files, 'br_netfilter')
  if (needsBridgeFilter(files) && !isBuiltIn) modules.push(readModule(files, 'br_netfilter'))
  return modules
}

/** A CNI that routes, as Calico and Cilium do, has no need of it. A host that has not joined may get any. */
export function needsBridgeFilter(files: Files): boolean {
  const [first] = readCniFiles(files)
  return first ? first.bridge !== undefined : isBare({ files })
}

/** Of one that the kernel does not load by itself. */
export function readModule(files: Files, name: string): KernelModule {
  const isRun = isLoadedByCommand(files, name)
  return {
    name,
    isLoaded: isLoaded(files, name),
    returns: isRun || isListed(files, name),
    // systemd-modules-load heeds a blacklist, and a plain `modprobe NAME` does not.
    bans: bansOf(files, name, isRun ? ['install'] : ['install', 'blacklist']),
  }
}

export function isLoaded(files: Files, name: string): boolean {
  return new RegExp(`^${name} `, 'm').test(files.readText('/proc/modules') ?? '')
}

function isListed(files: Files, name: string): boolean {
  const lines = [...bootConfig(files, 'modules-load.d'), ...configLines(files, '/etc/modules')]
  const given = files.readText('/proc/cmdline')?.match(/(?<=modules[_-]load=)\S+/g) ?? []
  const names = [...lines.map(({ text }) => text.split(/\s/)[0]!), ...given.flatMap((list) => list.split(','))]
  return names.map(canonical).includes(name)
}

/** By a unit that starts at boot, a boot script, or kube-router, which loads its own. */
function isLoadedByCommand(files: Files, name: string): boolean {
  if (name === 'br_netfilter' && readCniFiles(files)[0]?.cni === 'kube-router') return true
  const enabled = wantedUnits(files).flatMap((unit) => /^(.+)\.service$/.exec(unit)?.[1] ?? [])
  const units = [...new Set(['kubelet', 'containerd', 'crio', ...enabled])].map((service) => unitText(files, service))
  const scripts = [
    '/etc/rc.local',
    '/etc/rc.modules',
    ...files.list('/etc/sysconfig/modules').map((file) => join('/etc/sysconfig/modules', file)),
    ...units.flatMap((text) => text.match(/(?<=^\s*ExecStart(?:Pre)?=.*)\/\S+\.sh\b/gm) ?? []),
  ]
  return [...units, ...scripts.map((path) => (files.stat(path)?.type === 'file' ? files.readText(path)! : ''))]
    .map((text) => canonical(text.replace(/^\s*#.*/gm, '')))
    .some((text) => text.includes('modprobe') && text.includes(name))
}

function bansOf(files: Files, name: string, verbs: string[]): ConfigLine[] {
  return bootConfig(files, 'modprobe.d').filter(({ text }) => {
    const [verb = '', module = '', command = ''] = text.split(/\s+/)
    const forbids = verb === 'blacklist' || /(?:^|\/)(?:true|false)$/.test(command)
    return verbs.includes(verb) && canonical(module) === name && forbids
  })
}

/** The kernel takes a dash and an underscore for the same. */
function canonical(name: string): string {
  return name.replaceAll('-', '_')
}
