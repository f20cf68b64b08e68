import type { Files } from '#agent/api/host.ts'
import { readFact, settings, type Collector } from './source.ts'

const OS_RELEASE = '/etc/os-release'

/** Ansible's names for a distribution and its family, by the ID of os-release. Any other goes by its NAME. */
const NAMES: Record<string, [distribution: string | undefined, family: string]> = {
  alinux: ['Alibaba', 'RedHat'],
  almalinux: ['AlmaLinux', 'RedHat'],
  alpine: ['Alpine', 'Alpine'],
  amzn: ['Amazon', 'RedHat'],
  arch: ['Archlinux', 'Archlinux'],
  centos: ['CentOS', 'RedHat'],
  'clear-linux-os': [undefined, 'ClearLinux'],
  debian: ['Debian', 'Debian'],
  Deepin: ['Deepin', 'Debian'],
  devuan: ['Devuan', 'Debian'],
  euleros: [undefined, 'RedHat'],
  fedora: ['Fedora', 'RedHat'],
  flatcar: ['Flatcar', 'Flatcar'],
  kali: ['Kali', 'Debian'],
  kylin: [undefined, 'RedHat'],
  ol: ['OracleLinux', 'RedHat'],
  openEuler: ['openEuler', 'RedHat'],
  raspbian: ['Debian', 'Debian'],
  rhel: ['RedHat', 'RedHat'],
  rocky: ['Rocky', 'RedHat'],
  sles: [undefined, 'Suse'],
  suse: [undefined, 'Suse'],
  tencentos: ['TencentOS', 'RedHat'],
  ubuntu: ['Ubuntu', 'Debian'],
}

/** Ansible names the first of these files that fits, and its variety. Playbooks test that in place of the family. */
const VARIETIES: [variety: string, path: string, sign: RegExp][] = [
  ['OracleLinux', '/etc/oracle-release', /./],
  ['CentOS', '/etc/centos-release', /CentOS Stream|TencentOS/],
  ['RedHat', '/etc/redhat-release', /./],
  ['Amazon', OS_RELEASE, /Amazon/],
  ['Alpine', '/etc/alpine-release', /./],
  ['Archlinux', '/etc/arch-release', /^/],
  ['Archlinux', OS_RELEASE, /Arch Linux/],
  ['SUSE', OS_RELEASE, /suse/i],
  ['Gentoo', '/etc/gentoo-release', /./],
  ['Debian', OS_RELEASE, /Debian|Raspbian|Ubuntu|Kali|Parrot|Devuan|Mint|LMDE|UOS|[Uu]os|[Dd]eepin/],
  ['Debian', '/etc/lsb-release', /Debian|Ubuntu/],
  ['ClearLinux', '/usr/lib/os-release', /Clear Linux/],
  ['Flatcar', OS_RELEASE, /^ID="?flatcar/m],
  ['NA', OS_RELEASE, /./],
]

export const distribution: Collector = ({ files }) => {
  const release = osRelease(files)
  const id = release.ID ?? ''
  const [variety, path] =
    VARIETIES.find(([, file, sign]) => sign.test(readFact(files, file) ?? '\n') && files.stat(file)) ?? []
  const banner = variety === 'RedHat' ? readFact(files, path!) : undefined
  const name = NAMES[id]?.[0] ?? banner?.split(' ')[0] ?? release.NAME ?? 'NA'
  const family = [id, ...(release.ID_LIKE ?? '').split(' ')].map((like) => NAMES[like]?.[1]).find(Boolean)
  // Debian and CentOS keep the minor version out of os-release.
  const exact = { debian: '/etc/debian_version', centos: '/etc/centos-release' }[id]
  const version = (exact && /\d+\.\d+/.exec(readFact(files, exact) ?? '')?.[0]) ?? release.VERSION_ID ?? 'NA'
  const [major, minor] = version.split('.')
  const codename = codenameOf(release) ?? /\((.+)\)/.exec(banner ?? '')?.[1]
  const servicePack = minor ?? (id.startsWith('opensuse') ? '' : '0')
  return {
    distribution: name,
    distribution_version: version,
    distribution_major_version: major,
    distribution_minor_version: { Debian: minor, Amazon: minor ?? 'NA' }[name],
    distribution_release:
      release.NAME === 'CentOS Stream' ? 'Stream' : variety === 'SUSE' ? servicePack : (codename ?? 'NA'),
    distribution_file_path: path,
    distribution_file_variety: variety,
    distribution_file_parsed: path && true,
    distribution_file_search_string: { RedHat: 'Red Hat', OracleLinux: 'Oracle Linux' }[name],
    os_family: family ?? name,
  }
}

export const lsb: Collector = ({ files }) => {
  const [given, release] = [settings(files, '/etc/lsb-release'), osRelease(files)]
  const facts = {
    id: given.DISTRIB_ID ?? NAMES[release.ID ?? '']?.[0] ?? release.NAME,
    codename: given.DISTRIB_CODENAME ?? codenameOf(release),
    description: given.DISTRIB_DESCRIPTION ?? release.PRETTY_NAME,
    release: given.DISTRIB_RELEASE ?? release.VERSION_ID,
  }
  return { lsb: facts.codename ? { ...facts, major_release: facts.release?.split('.')[0] } : {} }
}

function osRelease(files: Files) {
  return settings(files, files.stat(OS_RELEASE) ? OS_RELEASE : '/usr/lib/os-release')
}

function codenameOf(release: ReturnType<typeof settings>): string | undefined {
  return release.VERSION_CODENAME ?? release.UBUNTU_CODENAME ?? /\((\D+)\)/.exec(release.VERSION ?? '')?.[1]
}
