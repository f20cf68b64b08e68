import { existsSync, readFileSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { fileURLToPath } from 'node:url'

export const LAB_COMMAND = fileURLToPath(new URL('lab', import.meta.url))
export const LAB_STATE = process.env.LAB ?? '/var/tmp/kubelab'

const CGROUPS = ['cpu', 'cpuacct', 'cpuset', 'memory', 'devices', 'freezer', 'blkio', 'pids', 'systemd']
const PROGRAMS = {
  ip: 'Debian package iproute2',
  mmdebstrap: 'Debian package mmdebstrap',
  ssh: 'Debian package openssh-client',
  sysctl: 'Debian package procps',
  python3: 'Debian package python3',
  unshare: 'Debian package util-linux',
  micromamba: 'https://mamba.readthedocs.io; it fetches the Kubernetes binaries',
}

/** What this machine would need to run the lab. */
export function whatIsLacking(): string[] {
  if (process.platform !== 'linux' || process.arch !== 'x64') return ['Linux on x86-64']
  const folders = (process.env.PATH ?? '').split(delimiter)
  const cgroups = readFileSync('/proc/self/cgroup', 'utf8')
  const needed = existsSync('/sys/fs/cgroup/cgroup.controllers') ? [] : CGROUPS
  const unmounted = needed.filter((name) => !new RegExp(`^\\d+:(name=)?${name}:`, 'm').test(cgroups))
  return [
    ...(process.getuid?.() === 0 ? [] : ['root, to make namespaces and mounts']),
    ...(unmounted.length > 0
      ? [`cgroup v2, or v1 with a hierarchy of its own for each of: ${unmounted.join(', ')}`]
      : []),
    ...Object.entries(PROGRAMS)
      .filter(([name]) => !folders.some((folder) => existsSync(join(folder, name))))
      .map(([name, source]) => `${name} (${source})`),
  ]
}
