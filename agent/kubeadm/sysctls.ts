// The kernel parameters that a node needs: what they are now, and what the next boot makes them.
import { compileGlob } from '#lib/glob.ts'
import type { Files, HasFiles } from '../api/host.ts'
import { sysctlPath } from '../formats/sysctl.ts'
import { bootConfig, configLines, type ConfigLine } from './boot-config.ts'
import { needsBridgeFilter } from './kernel-modules.ts'
import { readKubelet } from './kubelet.ts'
import { isBare, isNode } from './node-units.ts'

const [FORWARDING, IPV6_FORWARDING] = ['net.ipv4.ip_forward', 'net.ipv6.conf.all.forwarding']
const BRIDGE_FILTER = 'net.bridge.bridge-nf-call-iptables'
/** Writing either sets both. */
const SAME_AS: Record<string, string> = { [FORWARDING]: 'net.ipv4.conf.all.forwarding' }
/** kubelet sets these itself, unless `protectKernelDefaults` makes it refuse to start instead. */
const OF_KUBELET = {
  'vm.overcommit_memory': '1',
  'vm.panic_on_oom': '0',
  'kernel.panic': '10',
  'kernel.panic_on_oops': '1',
  'kernel.keys.root_maxkeys': '1000000',
  'kernel.keys.root_maxbytes': '25000000',
}

/** These are 0 unless something sets them. The defaults of the others are right, or depend on the kernel's build. */
const OFF_BY_DEFAULT = ['vm.overcommit_memory', 'kernel.panic']

export interface Assignment extends ConfigLine {
  /** As the file spells it. It may be a wildcard. */
  key: string
  value: string
}

export interface Sysctl {
  name: string
  wanted: string
  /** Absent while its module is not loaded. */
  live?: string
  /** The line that has the last word at boot. */
  atBoot?: Assignment
  /** The line of /etc/sysctl.conf, which `sysctl -p` and `sysctl --system` read last whatever systemd does. */
  atReload?: Assignment
}

export function networkSysctls({ files }: HasFiles): Sysctl[] {
  const host = { files }
  // A kubelet that only runs etcd has no pods to forward for.
  if (!isNode(host) && !isBare(host)) return []
  const names = [forwardingSysctl(host), ...(needsBridgeFilter(files) ? [BRIDGE_FILTER] : [])]
  return readSysctls(files, Object.fromEntries(names.map((name) => [name, '1'])))
}

/** That of the cluster's main family, which the address of its DNS tells. */
export function forwardingSysctl({ files }: HasFiles): string {
  const { flags, config } = readKubelet({ files })
  const dns = String(flags['cluster-dns'] ?? config.clusterDNS ?? '')
  const onlyForwardsIpv6 = liveSysctl(files, IPV6_FORWARDING) === '1' && liveSysctl(files, FORWARDING) === '0'
  return (dns ? dns.includes(':') : onlyForwardsIpv6 && !isBare({ files })) ? IPV6_FORWARDING : FORWARDING
}

export function protectedSysctls({ files }: HasFiles): (Sysctl & { isLostAtBoot: boolean })[] {
  const { flags, config } = readKubelet({ files })
  const isProtected = flags['protect-kernel-defaults'] ?? String(config.protectKernelDefaults)
  if (isProtected !== 'true') return []
  const given = files.readText('/proc/cmdline') ?? ''
  const isUnset = (name: string) => OFF_BY_DEFAULT.includes(name) && !given.includes(`${name.split('.')[1]}=`)
  return readSysctls(files, OF_KUBELET).map((each) => ({
    ...each,
    isLostAtBoot: each.atBoot ? each.atBoot.value !== each.wanted : isUnset(each.name),
  }))
}

export function readSysctls(files: Files, wanted: Record<string, string>): Sysctl[] {
  const [boot, reload] = [bootConfig(files, 'sysctl.d'), configLines(files, '/etc/sysctl.conf')]
  return Object.entries(wanted).map(([name, value]) => ({
    name,
    wanted: value,
    live: liveSysctl(files, name),
    atBoot: lastWord(boot, name),
    atReload: lastWord(reload, name),
  }))
}

export function liveSysctl(files: Files, name: string): string | undefined {
  return files.readText(sysctlPath(name))?.trim()
}

/** As systemd-sysctl: a repeated value keeps its first place, and a wildcard leaves out the keys that a line names. */
function lastWord(lines: ConfigLine[], name: string): Assignment | undefined {
  const applied = new Map<string, Assignment | undefined>()
  for (const line of lines) {
    const [, key = '', value] = /^-?\s*([^=]*?)\s*(?:=\s*(.*))?$/s.exec(line.text) ?? []
    if (value === undefined && !line.text.startsWith('-')) continue
    const path = sysctlPath(key)
    if (applied.get(path)?.value !== numberIn(value)) applied.delete(path)
    applied.set(path, value === undefined ? undefined : { ...line, key, value: numberIn(value)! })
  }
  const paths = [name, SAME_AS[name] ?? name].map(sysctlPath)
  const sets = (key: string, path: string) =>
    key === path || (/[*?[]/.test(key) && !applied.has(path) && compileGlob(key).test(path))
  return [...applied].findLast(([key, line]) => line && paths.some((path) => sets(key, path)))?.[1]
}

/** The kernel reads a number and ignores what follows it, such as a comment. */
function numberIn(value: string | undefined): string | undefined {
  return value?.replace(/^(-?\d+)\s.*/s, '$1')
}
