// The files that give variables to the node's services and to its login shells.
import { join } from 'node:path'
import type { Files, Host } from '../api/host.ts'
import type { EnvFormat } from '../formats/assignments.ts'
import { ENV_FILE, SHELL_SCRIPT } from '../formats/shell-env.ts'
import { environmentFilesOf, UNIT_FILE } from '../formats/unit-file.ts'
import { UNIT_FOLDERS } from './units.ts'

export interface EnvironmentFile {
  /** With symlinks resolved. */
  path: string
  format: EnvFormat
  text: string
}

/** In the order in which they start. */
export const NODE_SERVICES = ['containerd', 'docker', 'cri-docker', 'cri-dockerd', 'crio', 'kubelet']

/** Its unit files, their drop-ins, and the environment files that those name. */
export function serviceFiles(files: Files, service: string): EnvironmentFile[] {
  const units = read(
    files,
    UNIT_FILE,
    UNIT_FOLDERS.toReversed().flatMap((folder) => [
      join(folder, `${service}.service`),
      ...inFolder(files, join(folder, `${service}.service.d`), /\.conf$/),
    ]),
  )
  const named = units.flatMap(({ text }) => environmentFilesOf(text))
  return [...units, ...read(files, ENV_FILE, [...named, `/etc/default/${service}`, `/etc/sysconfig/${service}`])]
}

/** What systemd gives to every service. */
export function managerFiles(files: Files): EnvironmentFile[] {
  return read(files, UNIT_FILE, [
    '/etc/systemd/system.conf',
    ...inFolder(files, '/etc/systemd/system.conf.d', /\.conf$/),
  ])
}

/** The usual places for a setting that all logins get. */
export function loginFiles(files: Files): EnvironmentFile[] {
  return [
    ...read(files, ENV_FILE, ['/etc/environment']),
    ...read(files, SHELL_SCRIPT, inFolder(files, '/etc/profile.d', /\.(?:c?sh|local)$/)),
  ]
}

/** The start-up scripts of the shells, and those of root and the login user. */
export function shellFiles({ files, login }: Pick<Host, 'files' | 'login'>): EnvironmentFile[] {
  const personal = ['.profile', '.bash_profile', '.bashrc', '.zshenv', '.zshrc']
  const inHomes = ['/root', login.home].flatMap((home) => personal.map((name) => join(home, name)))
  return read(files, SHELL_SCRIPT, ['/etc/profile', '/etc/bash.bashrc', '/etc/bashrc', ...inHomes])
}

function inFolder(files: Files, folder: string, names: RegExp): string[] {
  return files.list(folder).flatMap((name) => (names.test(name) ? join(folder, name) : []))
}

function read(files: Files, format: EnvFormat, paths: string[]): EnvironmentFile[] {
  const found = paths.filter((path) => files.stat(path)?.type === 'file').map((path) => files.realpath(path))
  return [...new Set(found)].map((path) => ({ path, format, text: files.readText(path)! }))
}
