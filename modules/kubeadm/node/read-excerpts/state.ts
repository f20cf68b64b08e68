// What a person would first type on a host that is in trouble.
import type { Host } from '#agent/api/host.ts'
import { sysctlPath } from '#agent/formats/sysctl.ts'
import { outputOf, type Log } from './logs.ts'

const COMMANDS = {
  'addresses.txt': 'ip address',
  'routes.txt': 'ip route',
  'disks.txt': 'df --local --output=source,fstype,size,avail,pcent,ipcent,target -h -x tmpfs -x overlay',
  'failed-units.txt': 'systemctl list-units --failed --plain --no-legend',
}
const KERNEL_FILES = ['meminfo', 'swaps', 'loadavg', 'modules']
/** By name, since the kernel keeps keys among them too. */
const SYSCTLS = `kernel.osrelease kernel.pid_max kernel.threads-max kernel.panic kernel.panic_on_oops
  vm.overcommit_memory vm.panic_on_oom vm.swappiness fs.file-max fs.file-nr
  fs.inotify.max_user_instances fs.inotify.max_user_watches
  net.ipv4.ip_forward net.ipv4.conf.all.rp_filter net.ipv4.ip_local_port_range net.ipv6.conf.all.forwarding
  net.bridge.bridge-nf-call-iptables net.bridge.bridge-nf-call-ip6tables
  net.netfilter.nf_conntrack_count net.netfilter.nf_conntrack_max`.split(/\s+/)

export function findState(host: Host): Log[] {
  const { files, live } = host
  if (!live) return []
  const sysctl = (name: string) => `${name} = ${files.readText(sysctlPath(name))?.trim() ?? '(absent)'}\n`
  return [
    { name: 'sysctl.txt', read: () => SYSCTLS.map(sysctl).join('') },
    ...KERNEL_FILES.map((name) => ({ name: `${name}.txt`, read: () => files.readText(`/proc/${name}`) ?? '' })),
    ...Object.entries(COMMANDS).map(([name, command]) => ({ name, read: () => outputOf(host, command.split(' ')) })),
  ]
}
