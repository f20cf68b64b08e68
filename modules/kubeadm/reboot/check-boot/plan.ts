import { X509Certificate } from 'node:crypto'
import { join } from 'node:path'
import type { Host } from '#agent/api/host.ts'
import type { Plan, Planner } from '#agent/api/plan.ts'
import { whyUnknown, withBootEntry, type BootEntry } from '#agent/kubeadm/boot-entry.ts'
import { CNI_DIR } from '#agent/kubeadm/cni.ts'
import { readCredentials } from '#agent/kubeadm/credentials.ts'
import { isLoaded, readModule } from '#agent/kubeadm/kernel-modules.ts'
import { returningSwap } from '#agent/kubeadm/swap.ts'
import { readSysctls } from '#agent/kubeadm/sysctls.ts'
import { refuse } from '#lib/errors.ts'
import { filesBelow, ISSUED, KUBECONFIGS, pkiDirOf, SHARED_KEYS } from '../../reset/pki.ts'
import type * as specs from './spec.ts'

/** What would go wrong, or what cannot be told. */
type Outcome = string | { unverified: string } | undefined

const CHECKS: Record<string, (host: Host, kernel: string, entry?: BootEntry) => Outcome> = {
  boot_entry: bootEntry,
  modules,
  swap: returningSwap,
  sysctls,
  certificates,
}

export const checkBoot: Planner<typeof specs.checkBoot> = ({ kernel, skip }, host) =>
  withBootEntry(host, (entry) => runChecks(host, kernel, skip, entry))

function runChecks(host: Host, kernel: string, skip: string[], entry: BootEntry | undefined): Plan {
  const outcomes = Object.entries(CHECKS)
    .filter(([name]) => !skip.includes(name))
    .map(([name, check]) => ({ name, outcome: check(host, kernel, entry) }))
  const failed = outcomes.flatMap(({ name, outcome }) => (typeof outcome === 'string' ? { name, outcome } : []))
  if (failed.length > 0) {
    refuse(
      `This host would not come back as it should: ${failed.map(({ outcome }) => outcome).join('; ')}`,
      `Fix that, or skip the check with \`-e skip_checks=${[...skip, ...failed.map(({ name }) => name)].join(',')}\`.`,
    )
  }
  return { unverified: outcomes.flatMap(({ outcome }) => (typeof outcome === 'object' ? outcome.unverified : [])) }
}

function bootEntry(_host: Host, kernel: string, entry?: BootEntry): Outcome {
  if (entry?.unknown) return whyUnknown(entry)
  if (!entry?.release) return { unverified: `which kernel ${entry?.loader ?? 'the boot loader'} starts` }
  if (entry.release === kernel) return undefined
  return `${entry.loader} starts ${entry.release}, not ${kernel} (\`-e kernel=${entry.release}\` accepts that one)`
}

function modules({ files }: Host, kernel: string): Outcome {
  const folder = `/lib/modules/${kernel}`
  if (!files.stat(folder)) {
    return files.list('/lib/modules').length > 0 ? `${folder} is missing` : { unverified: `the modules of ${kernel}` }
  }
  const loaded = ['overlay', 'br_netfilter', 'vxlan'].filter((name) => isLoaded(files, name))
  const index = ['modules.dep', 'modules.builtin'].map((name) => files.readText(join(folder, name)) ?? '').join('')
  const lacking = loaded.filter((name) => index && !index.includes(`/${name}.ko`))
  if (lacking.length > 0) return `${kernel} lacks the module ${lacking.join(', ')}`
  // The kernel loads the others on demand. Docker loads this one only before 27.3, so it is not relied on.
  if (!loaded.includes('br_netfilter')) return undefined
  if (readModule(files, 'br_netfilter').returns) return undefined
  const bridged = filesBelow(files, CNI_DIR).some((name) =>
    /"(?:flannel|bridge)"/.test(files.readText(join(CNI_DIR, name))!),
  )
  if (bridged) return 'nothing in /etc/modules-load.d loads br_netfilter'
  return { unverified: 'whether the CNI needs br_netfilter' }
}

function sysctls({ files }: Host): Outcome {
  const defaults = { 'net.ipv4.ip_forward': '0', 'net.bridge.bridge-nf-call-iptables': '1' }
  const lost = readSysctls(files, defaults).flatMap(({ name, wanted: unset, live, atBoot, atReload }) =>
    live === '1' && ((atBoot ?? atReload)?.value ?? unset) !== '1' ? name : [],
  )
  return lost.length > 0 ? `/etc/sysctl.d would not set ${lost.join(' and ')} to 1 again` : undefined
}

/** A process lives on with connections made before its certificate expired, but cannot make new ones. */
function certificates(host: Host): Outcome {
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
