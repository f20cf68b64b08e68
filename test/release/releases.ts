// The recorded releases, and the means to run a command as one of their users.
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { startNodemend } from '../support/cli.ts'
import { installAgentIn } from '../support/installed-agent.ts'
import { writeTree } from '../support/tree.ts'

export const PACKAGE = resolve(fileURLToPath(new URL('../..', import.meta.url)))
export const FIXTURES = fileURLToPath(new URL('fixtures', import.meta.url))

/**
 * A user's working folder, by a path that is the same wherever the folder lies. Baselines, host keys and drift checks are
 * filed under a hash of the inventory's path, so a sample would not find them under any other.
 */
export const HERE = '/proc/self/cwd'
export const INVENTORY = ['-i', `${HERE}/hosts.ini`]
export const RESET_IN_THE_LAB =
  'join_ignore_preflight_errors=SystemVerification,FileExisting-crictl cni_files=10-lab.conflist'

const temporary = realpathSync(mkdtempSync(join(tmpdir(), 'nodemend-release-')))
process.on('exit', () => rmSync(temporary, { recursive: true, force: true }))

export type Release = ReturnType<typeof releaseNamed>
export type Workplace = ReturnType<typeof workplace>

export function releases(): Release[] {
  return readdirSync(FIXTURES).map(releaseNamed)
}

export function releaseNamed(name: string) {
  const folder = join(FIXTURES, name)
  return {
    name,
    folder,
    read: (file: string) => JSON.parse(readFileSync(join(folder, `${file}.json`), 'utf8')),
    /** Gives the folder of the copies. */
    copyPlaybooks(dir: string): string {
      cpSync(join(folder, 'playbooks'), join(dir, 'copied'), { recursive: true })
      return join(dir, 'copied')
    },
  }
}

/** A `prefix` for startNodemend, with which it runs the command that is built in that folder. */
export function builtIn(build: string): string[] {
  return ['sh', '-c', 'node=$1; shift 2; exec "$node" "$0" "$@"', join(build, 'dist/nodemend.cjs')]
}

interface Setting {
  prefix?: string[]
  env?: Record<string, string>
  /** Values for the `@NAME@` in the files. */
  values?: Record<string, string>
}

/** A new folder that holds these files, and is the home, the working folder and the state folder of its commands. */
export function workplace(files = {}, { prefix, env, values }: Setting = {}) {
  const dir = mkdtempSync(join(temporary, 'user-'))
  const known = { DIR: dir, PACKAGE, UID: process.getuid!(), GID: process.getgid!(), ...values }
  const filled = JSON.stringify(files).replace(/@([A-Z_]+)@/g, (whole, name) => known[name] ?? whole)
  writeTree(dir, JSON.parse(filled))
  const own = {
    HOME: dir,
    XDG_STATE_HOME: join(dir, 'state'),
    ...(prefix && { XDG_CACHE_HOME: join(temporary, 'cache') }),
  }
  const start = (...args: string[]) => {
    // With a prefix another build may run, which has an agent of its own. `agent` is about the installation itself.
    if (!prefix && args[0] !== 'agent') foldersIn(dir).forEach(installAgentIn)
    return startNodemend(args, { cwd: dir, prefix, env: { ...own, SSH_AUTH_SOCK: undefined, ...env } })
  }
  return {
    dir,
    start,
    run: (...args: string[]) => start(...args).ended,
    read: (path: string) => readFileSync(join(dir, path), 'utf8'),
    write: (more: object) => writeTree(dir, more),
  }
}

/** The hosts that are folders of the workplace. */
function foldersIn(dir: string): string[] {
  return readdirSync(dir)
    .map((name) => join(dir, name))
    .filter((root) => existsSync(join(root, 'etc')))
}

/** An inventory of hosts that are folders of the workplace. Their state folder is the same for root and other users. */
export function folderHosts(...names: string[]): string {
  const line = (name: string) =>
    `${name} ansible_connection=local nodemend_root=@DIR@/${name} nodemend_dir=/var/lib/nodemend\n`
  return names.map(line).join('')
}

export function errorsOf({ events }): { code: string; message: string }[] {
  return events.flatMap(({ error }) => error ?? [])
}

export function changesOf({ events }): { kind: string; summary: string }[] {
  return events.flatMap(({ type, changes }) => (type === 'result' ? changes : []))
}

/** Each field at any depth with its type, as in `.error.place.line: number`. */
export function fieldsOf(value: unknown, path = ''): string[] {
  if (value === null || value === undefined) return []
  if (Array.isArray(value)) return unique([`${path}: list`, ...value.flatMap((item) => fieldsOf(item, `${path}[]`))])
  // The environment's names are the machine's, and not the release's.
  if (typeof value !== 'object' || path.endsWith('.ansible_env')) return [`${path}: ${typeof value}`]
  return Object.entries(value).flatMap(([name, item]) => fieldsOf(item, `${path}.${name}`))
}

export function fieldsOfEvents(events: { type: string }[]): string[] {
  return unique(events.flatMap((event) => fieldsOf(event, event.type)))
}

export function unique<T>(items: T[]): T[] {
  return [...new Set(items)].sort()
}

export function lacking<T>(wanted: T[], present: T[]): T[] {
  return wanted.filter((item) => !present.includes(item))
}

/** Whether the text has this flag or name whole, and not only as part of a longer one. */
export function names(text: string, word: string): boolean {
  return new RegExp(`(?<![\\w-])${word.replace(/[^\w-]/g, '\\$&')}(?![\\w-])`).test(text)
}
