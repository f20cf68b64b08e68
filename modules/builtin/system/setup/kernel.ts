import { kernel } from '#agent/os/kernel.ts'
import { orUndefined } from '#lib/data.ts'
import { hasProgram } from '../programs.ts'
import { readFact, rows, settings, type Collector } from './source.ts'

/** By their numbers. */
const CAPABILITIES = `chown dac_override dac_read_search fowner fsetid kill setgid setuid setpcap linux_immutable
  net_bind_service net_broadcast net_admin net_raw ipc_lock ipc_owner sys_module sys_rawio sys_chroot sys_ptrace sys_pacct
  sys_admin sys_boot sys_nice sys_resource sys_time sys_tty_config mknod lease audit_write audit_control setfcap
  mac_override mac_admin syslog wake_alarm block_suspend audit_read perfmon bpf checkpoint_restore`

export const runningKernel: Collector = ({ files }) => {
  const machine = kernel.machine()
  const architecture = machine.replace(/^i\d86$/, 'i386')
  return {
    kernel: readFact(files, '/proc/sys/kernel/osrelease'),
    kernel_version: readFact(files, '/proc/sys/kernel/version'),
    machine,
    architecture,
    userspace_bits: /64|s390x/.test(machine) ? '64' : '32',
    userspace_architecture: architecture.includes('86') ? architecture : undefined,
  }
}

export const cmdline: Collector = ({ files }) => {
  const words = readFact(files, '/proc/cmdline')?.match(/(?:"[^"]*"|\S)+/g) ?? []
  const pairs = words.map((word) => [word.split('=')[0]!, /=(.*)/.exec(word)?.[1] ?? true] as const)
  const repeated = pairs.map(([name, value]) => {
    const values = pairs.flatMap(([other, each]) => (other === name ? [each] : []))
    return [name, values.length > 1 && value !== true ? values : value]
  })
  return { cmdline: Object.fromEntries(pairs), proc_cmdline: Object.fromEntries(repeated) }
}

export const fips: Collector = ({ files }) => ({ fips: readFact(files, '/proc/sys/crypto/fips_enabled') === '1' })

export const apparmor: Collector = ({ files }) => ({
  apparmor: { status: files.list('/sys/kernel/security').includes('apparmor') ? 'enabled' : 'disabled' },
})

export const selinux: Collector = ({ files }) => {
  const enforcing = readFact(files, '/sys/fs/selinux/enforce')
  const { SELINUX: config_mode, SELINUXTYPE: type } = settings(files, '/etc/selinux/config')
  const enabled = enforcing && {
    status: 'enabled',
    mode: enforcing === '1' ? 'enforcing' : 'permissive',
    config_mode,
    type,
    policyvers: Number(readFact(files, '/sys/fs/selinux/policyvers')),
  }
  // Playbooks ask this before they use the selinux module, which here needs no Python.
  return { selinux: enabled || { status: 'disabled' }, selinux_python_present: true }
}

export const capabilities: Collector = ({ files, user }) => {
  if (!hasProgram(files, 'capsh')) return { system_capabilities: 'N/A', system_capabilities_enforced: 'N/A' }
  const [, hex = '0'] = (user.uid === 0 && /^CapEff:\s*(\w+)/m.exec(readFact(files, '/proc/self/status') ?? '')) || []
  const known = CAPABILITIES.split(/\s+/).slice(0, Number(readFact(files, '/proc/sys/kernel/cap_last_cap')) + 1)
  const held = known.filter((_, bit) => (BigInt(`0x${hex}`) >> BigInt(bit)) & 1n).map((name) => `cap_${name}`)
  const hasAll = held.length === known.length
  return { system_capabilities: hasAll ? [] : held, system_capabilities_enforced: hasAll ? 'False' : 'True' }
}

export const chroot: Collector = ({ files, environment }) => {
  const [own, first] = ['/', '/proc/1/root'].map((path) => orUndefined(() => files.stat(path)?.stats))
  const differs = own && first && (own.ino !== first.ino || own.dev !== first.dev)
  return { is_chroot: Boolean(environment.debian_chroot || differs) }
}

export const load: Collector = ({ files }) => {
  const [one, five, fifteen] = rows(files, '/proc/loadavg')[0]?.map(Number) ?? []
  return { loadavg: { '1m': one, '5m': five, '15m': fifteen } }
}
