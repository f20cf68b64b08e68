import { readFact, settings, type Collector } from './source.ts'

/** Ansible's names for a distribution and its family, by the ID of os-release. */
const NAMES: Record<string, [distribution: string, family: string]> = {
  almalinux: ['AlmaLinux', 'RedHat'],
  alpine: ['Alpine', 'Alpine'],
  amzn: ['Amazon', 'RedHat'],
  arch: ['Archlinux', 'Archlinux'],
  centos: ['CentOS', 'RedHat'],
  debian: ['Debian', 'Debian'],
  fedora: ['Fedora', 'RedHat'],
  flatcar: ['Flatcar', 'Flatcar'],
  ol: ['OracleLinux', 'RedHat'],
  openEuler: ['openEuler', 'RedHat'],
  'opensuse-leap': ['openSUSE Leap', 'Suse'],
  'opensuse-tumbleweed': ['openSUSE Tumbleweed', 'Suse'],
  raspbian: ['Debian', 'Debian'],
  rhel: ['RedHat', 'RedHat'],
  rocky: ['Rocky', 'RedHat'],
  sles: ['SLES', 'Suse'],
  ubuntu: ['Ubuntu', 'Debian'],
}

export const distribution: Collector = ({ files }) => {
  const release = settings(files, files.stat('/etc/os-release') ? '/etc/os-release' : '/usr/lib/os-release')
  const id = release.ID ?? ''
  const name = NAMES[id]?.[0] ?? release.NAME ?? 'NA'
  const family = [id, ...(release.ID_LIKE ?? '').split(' ')].map((like) => NAMES[like]?.[1]).find(Boolean)
  // Debian and CentOS keep the minor version out of os-release.
  const exact = { debian: '/etc/debian_version', centos: '/etc/centos-release' }[id]
  const version = (exact && /\d+\.\d+/.exec(readFact(files, exact) ?? '')?.[0]) ?? release.VERSION_ID ?? 'NA'
  const codename = release.VERSION_CODENAME || /\((.+)\)/.exec(release.VERSION ?? '')?.[1]
  const major = version.split('.')[0]
  const lsb = { id: name, codename, description: release.PRETTY_NAME, release: release.VERSION_ID }
  return {
    distribution: name,
    distribution_version: version,
    distribution_major_version: major,
    distribution_release: release.NAME === 'CentOS Stream' ? 'Stream' : (codename ?? 'NA'),
    os_family: family ?? name,
    lsb: codename ? { ...lsb, major_release: major } : {},
  }
}
