import type * as specs from '../../../../../protocol/modules/disruption/reboot.ts'
import { X509Certificate } from 'node:crypto'
import { join } from 'node:path'
import { CNI_DIR } from '../../../../cluster/cni.ts'
import { readCredentials } from '../../../../cluster/credentials.ts'
import { parseSysctl, sysctlPath } from '../../../../formats/sysctl.ts'
import type { Files, Host } from '../../../../host/host.ts'
import type { Module, Plan } from '../../../module.ts'
import { refuse } from '../refuse.ts'
import { filesBelow, ISSUED, pkiDirOf, SHARED_KEYS } from '../reset/pki.ts'
import { whyUnknown, withBootEntry, type BootEntry } from '../../../../cluster/boot-entry.ts'
import { returningSwap } from '../../../../cluster/swap.ts'

/** What would go wrong, or what cannot be told. */
type Verdict = string | { unverified: string } | undefined

const CHECKS: Record<string, (host: Host, kernel: string, entry?: BootEntry) => Verdict> = {
  boot_entry: bootEntry,
  modules,
  swap: returningSwap,
  sysctls,
  certificates,
}
const KUBECONFIGS = ['kubelet', 'admin', 'controller-manager', 'scheduler'].map(
  (name) => `/etc/kubernetes/${name}.conf`,
)

export const checkBoot: Module<typeof specs.checkBoot> = ({ kernel, skip }, host) =>
  withBootEntry(host, (entry) => judge(host, kernel, skip, entry))

function judge(host: Host, kernel: string, skip: string[], entry: BootEntry | undefined): Plan {
  const verdicts = Object.entries(CHECKS)
    .filter(([name]) => !skip.includes(name))
    .map(([name, check]) => ({ name, verdict: check(host, kernel, entry) }))
  const failed = verdicts.flatMap(({ name, verdict }) => (typeof verdict === 'string' ? { name, verdict } : []))
  if (failed.length > 0) {
    refuse(
      `This host would not come back as it should: ${failed.map(({ verdict }) => verdict).join('; ')}`,
      `Mend that, or pass over it with \`-e skip_checks=${[...skip, ...failed.map(({ name }) => name)].join(',')}\`.`,
    )
  }
  return { unverified: verdicts.flatMap(({ verdict }) => (typeof verdict === 'object' ? verdict.unverified : [])) }
}

function bootEntry(_host: Host, kernel: string, entry?: BootEntry): Verdict {
  if (entry?.unknown) return whyUnknown(entry)
  if (!entry?.release) return { unverified: `which kernel ${entry?.loader ?? 'the boot loader'} starts` }
  if (entry.release === kernel) return undefined
  return `${entry.loader} starts ${entry.release}, not ${kernel} (\`-e kernel=${entry.release}\` accepts that one)`
}

function modules({ files }: Host, kernel: string): Verdict {
  const folder = `/lib/modules/${kernel}`
  if (!files.stat(folder)) {
    return files.list('/lib/modules').length > 0 ? `${folder} is missing` : { unverified: `the modules of ${kernel}` }
  }
  const loaded = ['overlay', 'br_netfilter', 'vxlan'].filter((name) => hasLine(files.readText('/proc/modules'), name))
  const index = ['modules.dep', 'modules.builtin'].map((name) => files.readText(join(folder, name)) ?? '').join('')
  const lacking = loaded.filter((name) => index && !index.includes(`/${name}.ko`))
  if (lacking.length > 0) return `${kernel} lacks the module ${lacking.join(', ')}`
  // The kernel loads the others on demand. Docker loads this one only before 27.3, so it is not relied on.
  if (!loaded.includes('br_netfilter')) return undefined
  if (hasLine(`${bootConfig(files, 'modules-load.d')}\n${files.readText('/etc/modules')}`, 'br[_-]netfilter'))
    return undefined
  const bridged = filesBelow(files, CNI_DIR).some((name) =>
    /"(?:flannel|bridge)"/.test(files.readText(join(CNI_DIR, name))!),
  )
  return bridged
    ? 'nothing in /etc/modules-load.d loads br_netfilter'
    : { unverified: 'whether the CNI needs br_netfilter' }
}

function hasLine(text: string | undefined, firstWord: string): boolean {
  return new RegExp(`^\\s*${firstWord}(?:\\s|$)`, 'm').test(text ?? '')
}

function sysctls({ files }: Host): Verdict {
  const text = `${bootConfig(files, 'sysctl.d')}\n${files.readText('/etc/sysctl.conf') ?? ''}`
  const atBoot = new Map([...parseSysctl(text)].map(([name, value]) => [sysctlPath(name.replace(/^-/, '')), value]))
  const forwarding = atBoot.get(sysctlPath('net.ipv4.conf.all.forwarding')) ?? '0'
  const defaults = { 'net.ipv4.ip_forward': forwarding, 'net.bridge.bridge-nf-call-iptables': '1' }
  const lost = Object.entries(defaults).flatMap(([name, unset]) => {
    const path = sysctlPath(name)
    return files.readText(path)?.trim() === '1' && (atBoot.get(path) ?? unset) !== '1' ? name : []
  })
  return lost.length > 0 ? `/etc/sysctl.d would not set ${lost.join(' and ')} to 1 again` : undefined
}

/** The files of such a folder as systemd reads them at boot, when /run is empty. */
function bootConfig(files: Files, name: string): string {
  const folders = ['/lib', '/usr/lib', '/usr/local/lib', '/etc'].map((top) => join(top, name))
  const paths = new Map(folders.flatMap((folder) => files.list(folder).map((file) => [file, join(folder, file)])))
  const names = [...paths.keys()].filter((file) => file.endsWith('.conf')).sort()
  return names.map((file) => files.readText(paths.get(file)!) ?? '').join('\n')
}

/** A process lives on with connections made before its certificate expired, but cannot make new ones. */
function certificates(host: Host): Verdict {
  const { files } = host
  const folder = pkiDirOf(host)
  const names = filesBelow(files, folder).filter(
    (name) => name.endsWith('.crt') && (ISSUED.test(name) || SHARED_KEYS.test(name)),
  )
  const unusable = [
    ...names.map((name) => join(folder, name)).filter((path) => !isCurrent(() => files.read(path))),
    ...KUBECONFIGS.filter((path) => files.stat(path) && !isCurrent(() => readCredentials(files, path).cert)),
  ]
  return unusable.length > 0 ? `the certificate in ${unusable.join(', ')} has expired or is damaged` : undefined
}

function isCurrent(read: () => Buffer | undefined): boolean {
  try {
    const pem = read()
    return !pem || Date.parse(new X509Certificate(pem).validTo) > Date.now()
  } catch {
    return false
  }
}
