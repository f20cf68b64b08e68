import type { Files } from '#agent/api/host.ts'
import { unique } from '#lib/data.ts'
import { readFact, sysFolder, type Collector } from './source.ts'

/** Ansible's name for each hypervisor, and how the firmware of its guests tells of it. The first that fits wins. */
const FIRMWARE: [name: string, sign: RegExp][] = [
  ['kvm', /^product_name=(?:KVM|KVM Server|Bochs|AHV|CloudStack KVM Hypervisor)$/m],
  ['oVirt', /^sys_vendor=oVirt$/m],
  ['RHV', /^product_family=RHV$/m],
  ['RHEV', /^product_name=RHEV Hypervisor$/m],
  ['VMware', /^product_name=VMware/m],
  ['openstack', /^product_name=OpenStack (?:Compute|Nova)$/m],
  ['xen', /^bios_vendor=Xen$/m],
  ['virtualbox', /^bios_vendor=innotek GmbH$/m],
  ['kvm', /^bios_vendor=(?:Amazon EC2|DigitalOcean|Hetzner|Linode)$/m],
  ['kvm', /^sys_vendor=(?:QEMU|Amazon EC2|DigitalOcean|Google|Scaleway|Nutanix)$/m],
  ['KubeVirt', /^sys_vendor=KubeVirt$/m],
  ['VirtualPC', /^sys_vendor=Microsoft Corporation$/m],
  ['parallels', /^sys_vendor=Parallels/m],
  ['openstack', /^sys_vendor=OpenStack Foundation$/m],
  ['bhyve', /^product_name=BHYVE/m],
]

export const virtual: Collector = ({ files }) => {
  const dmi = sysFolder(files, '/sys/class/dmi/id')
  const fields = ['product_name', 'product_family', 'sys_vendor', 'bios_vendor']
  const firmware = fields.map((name) => `${name}=${dmi.read(name)}`).join('\n')
  const modules = readFact(files, '/proc/modules') ?? ''
  const xen = sysFolder(files, '/proc/xen')
  const isXenHost = xen.read('capabilities')?.includes('control_d')
  const hosts = present([
    isXenHost && 'xen',
    (/^kvm /m.test(modules) || files.lstat('/dev/kvm')) && 'kvm',
    /^vboxdrv /m.test(modules) && 'virtualbox',
  ])
  const guests = present([
    ...containers(files),
    xen.names.length > 0 && !isXenHost && 'xen',
    ...FIRMWARE.map(([name, sign]) => sign.test(firmware) && name),
    (/^virtio /m.test(modules) || readFact(files, '/proc/cpuinfo')?.includes('QEMU Virtual CPU')) && 'kvm',
  ])
  return {
    virtualization_type: guests[0] ?? hosts[0] ?? 'NA',
    virtualization_role: guests[0] ? 'guest' : hosts[0] ? 'host' : 'NA',
    virtualization_tech_guest: guests.toSorted(),
    virtualization_tech_host: hosts.toSorted(),
  }
}

function containers(files: Files): string[] {
  const groups = readFact(files, '/proc/1/cgroup') ?? ''
  const [, told] = /(?:^|\0)container=([^\0]+)/.exec(readFact(files, '/proc/1/environ') ?? '') ?? []
  const found = present([
    /\/docker(?:\/|-\w+\.scope)/.test(groups) && 'docker',
    /\/lxc\/|machine-lxc/.test(groups) && 'lxc',
    groups.includes('/system.slice/containerd.service') && 'containerd',
    told && (/^(?:lxc|podman)/.exec(told)?.[0] ?? 'container'),
    files.stat('/proc/vz') && !files.stat('/proc/bc') && 'openvz',
    readFact(files, '/run/systemd/container'),
    files.lstat('/.dockerenv') && 'docker',
  ])
  return found.length > 0 ? [...found, 'container'] : []
}

function present(names: (string | false | undefined)[]): string[] {
  return unique(names.filter((name): name is string => Boolean(name)))
}
