import type { Files, Host } from '#agent/api/host.ts'
import { SYSTEM_PATH } from '#agent/os/processes.ts'

const MANAGERS = { apt: 'apt-get', dnf: 'dnf', yum: 'yum', zypper: 'zypper', pacman: 'pacman', apk: 'apk' }

export function hasProgram(files: Files, name: string): boolean {
  return SYSTEM_PATH.some((folder) => files.stat(`${folder}/${name}`))
}

export function hasSystemd({ files, live }: Host): boolean {
  return live ? files.stat('/run/systemd/system') !== undefined : hasProgram(files, 'systemctl')
}

export function findPackageManager(files: Files): string {
  return Object.entries(MANAGERS).find(([, program]) => hasProgram(files, program))?.[0] ?? 'unknown'
}
