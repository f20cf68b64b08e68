// Finds the ansible-core that is installed on the controller.
import { spawnSync } from 'node:child_process'
import { realpathSync } from 'node:fs'
import { delimiter, dirname, join, resolve } from 'node:path'
import { oncePerKey } from '#lib/data.ts'
import { badUsage, tolerating } from '#lib/errors.ts'
import { expandHome, isFile, kindOf, listDirectory, readRange } from '../files/disk.ts'
import { readTextFile } from '../files/text.ts'

export interface AnsibleCore {
  /** Of the Python package `ansible`. */
  folder: string
  version: string
  /** The Python that it runs under, if that is known. */
  python?: string
}

export const INSTALL_CORE =
  'Install ansible-core on this machine, as with `pipx install ansible-core`, or set NODEMEND_ANSIBLE to its `ansible` program.'

export function findAnsibleCore(): AnsibleCore | undefined {
  const named = process.env.NODEMEND_ANSIBLE
  if (!named) return coreOnPath(process.env.PATH ?? '')
  const core = coreAt(resolve(expandHome(named)))
  if (core) return core
  throw badUsage(
    `NODEMEND_ANSIBLE is ${named}, where there is no ansible-core`,
    'Name its `ansible` program, or the folder that `ansible --version` calls the python module location.',
  )
}

const coreOnPath = oncePerKey((path) => {
  const folders = path.split(delimiter).filter((folder) => folder.startsWith('/'))
  const program = folders.flatMap((folder) => [join(folder, 'ansible-playbook'), join(folder, 'ansible')]).find(isThere)
  return program === undefined ? undefined : coreAt(program)
})

/** A folder on PATH may be closed to this user. */
function isThere(path: string): boolean {
  return tolerating('unreadable-file', () => isFile(path)) ?? false
}

const coreAt = oncePerKey((path): AnsibleCore | undefined => {
  if (!isFile(path)) return describe(path)
  const program = realpathSync(path)
  const python = /^#![ \t]*(\/\S*\/python[\d.]*)\s/.exec(readRange(program, 0, 512).toString())?.[1]
  const prefixes = [program, ...(python ? [python] : [])].map((file) => dirname(dirname(file)))
  const beside = prefixes.flatMap(sitesBelow).flatMap((site) => describe(join(site, 'ansible'), python) ?? [])
  return new Set(beside.map(({ version }) => version)).size === 1 ? beside[0] : ask(path)
})

function sitesBelow(prefix: string): string[] {
  const lib = join(prefix, 'lib')
  const pythons = kindOf(lib) === 'directory' ? listDirectory(lib).filter((name) => name.startsWith('python3')) : []
  return pythons.flatMap((name) => [join(lib, name, 'site-packages'), join(lib, name, 'dist-packages')])
}

/** This takes half a second, so it is only for a wrapper such as pyenv's, or a prefix that has several. */
function ask(program: string): AnsibleCore | undefined {
  const { stdout } = spawnSync(program, ['--version'], { encoding: 'utf8', timeout: 30_000 })
  const folder = /module location = (.+)/.exec(stdout ?? '')?.[1]
  return folder ? describe(folder, /python version = .*\((\/.+)\)/.exec(stdout)?.[1]) : undefined
}

function describe(folder: string, python?: string): AnsibleCore | undefined {
  const release = join(folder, 'release.py')
  const version = isFile(release) ? /^__version__ = ['"](.+)['"]/m.exec(readTextFile(release))?.[1] : undefined
  return version ? { folder, version, python } : undefined
}
