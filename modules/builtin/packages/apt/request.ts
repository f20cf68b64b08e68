// What an apt task asks of apt-get, as far as the installed packages tell.
import type { Host, PlannerArgs } from '#agent/api/plan.ts'
import type { ListedPackage, Step } from '#agent/formats/packages.ts'
import { compileGlob } from '#lib/glob.ts'
import { ask, listDebs, requireNames } from '../tools.ts'
import type * as specs from './spec.ts'

type Args = PlannerArgs<typeof specs.apt>

// apt-get would take a dash at the end of a name as an order to remove it.
const NAME = /^[a-z\d*?[][\w.+*?:/[\]!-]*(?<!-)(?:>?=[\w.+*?:~[\]-]+(?<!-))?$/i
const WILDCARD = /[*?[]/
const BROKEN = ['half-installed', 'unpacked', 'half-configured']

export interface Request {
  /** The verb and its operands; none if nothing is due. */
  words: string[]
  /** The steps that are sure to be among those of apt-get. */
  needed?: Step[]
  /** The packages that the task names to be installed. */
  named?: Wanted[]
}

interface Wanted {
  name: string
  operator?: string
  version: string
}

export async function findRequest(args: Args, host: Host): Promise<Request> {
  const { state, upgrade, packageFiles = [] } = args
  const names = (args.name ?? []).map((name) => name.trim())
  if (upgrade === 'dist' || upgrade === 'full') return { words: ['dist-upgrade'] }
  if (upgrade || (state === 'latest' && names.join() === '*')) return { words: ['upgrade', '--with-new-pkgs'] }
  if (names.length + packageFiles.length === 0) {
    return { words: args.autoclean ? ['autoclean'] : args.autoremove ? ['autoremove'] : [] }
  }
  requireNames(names, NAME)
  if (state === 'build-dep') return { words: ['build-dep', ...names] }

  const statuses = ['installed', ...(state === 'absent' ? [...BROKEN, ...(args.purge ? ['config-files'] : [])] : [])]
  const installed = (await listDebs(host)).filter(({ status }) => statuses.includes(status))
  if (state === 'absent') return removal(host, names.map(parseWanted), installed)
  if (names.length > 0) return installation(args, host, await expand(host, names.map(parseWanted)), installed)
  const due = packageFiles.filter((file) =>
    installed.every(({ name, arch, version }) => name !== file.name || arch !== file.arch || version !== file.version),
  )
  const needed = due.map(({ name, arch, version }): Step => ({ action: 'install', name, arch, version }))
  return {
    words: withVerb(
      ['install'],
      due.map(({ path }) => path),
    ),
    needed,
  }
}

export async function isAtLeast(host: Host, version: string, lowest: string): Promise<boolean> {
  return (await ask(host, ['dpkg', '--compare-versions', '--', version, 'ge', lowest], [0, 1])).rc === 0
}

async function removal(host: Host, named: Wanted[], installed: ListedPackage[]): Promise<Request> {
  const found = (await Promise.all(named.map((wanted) => matching(host, wanted, installed)))).flat()
  return {
    words: withVerb(
      ['remove'],
      found.map(({ name, arch }) => (arch ? `${name}:${arch}` : name)),
    ),
    needed: found.map(({ name, arch, version }) => ({ action: 'remove', name, arch, version })),
  }
}

async function installation(args: Args, host: Host, all: Wanted[], installed: ListedPackage[]): Promise<Request> {
  const isThere = ({ name }: Wanted) => installed.some((found) => found.name === name.split(/[:/]/)[0])
  const named = args.only_upgrade ? all.filter(isThere) : all
  const found = await Promise.all(named.map((wanted) => matching(host, wanted, installed)))
  const missing = named.filter((_, at) => found[at]!.length === 0)
  // As in Ansible, a version with a wildcard means the highest one that matches.
  const due = named.filter((one) => args.state === 'latest' || missing.includes(one) || WILDCARD.test(one.version))
  const operands = due.map(({ name, operator, version }) => (operator === '=' ? `${name}=${version}` : name))
  return {
    words: withVerb(['install', ...(args.state === 'fixed' ? ['--fix-broken'] : [])], operands),
    needed: missing.map(({ name, version }) => ({ action: 'install', name, arch: '', version })),
    named,
  }
}

function parseWanted(text: string): Wanted {
  const [name = '', operator, version = ''] = text.split(/(>?=)/)
  return { name, operator, version }
}

/** A wildcard that matches nothing stays, for apt-get to complain of. */
async function expand(host: Host, named: Wanted[]): Promise<Wanted[]> {
  const expandOne = async (wanted: Wanted) => {
    const [glob = '', arch = ''] = wanted.name.split(/(?=:)/)
    if (!WILDCARD.test(glob)) return [wanted]
    const { stdout } = await ask(host, ['apt-cache', 'pkgnames', glob.split(WILDCARD)[0]!])
    const pattern = compileGlob(glob)
    const names = stdout.split('\n').filter((name) => name && pattern.test(name))
    return names.length > 0 ? names.sort().map((name) => ({ ...wanted, name: name + arch })) : [wanted]
  }
  return (await Promise.all(named.map(expandOne))).flat()
}

async function matching(host: Host, { name, operator, version }: Wanted, installed: ListedPackage[]) {
  const [named, versioned] = [compileGlob(name.includes(':') ? name : `${name}:*`), compileGlob(version)]
  const found = installed.filter((one) => named.test(`${one.name}:${one.arch}`))
  const fits = async (one: ListedPackage) =>
    !operator || (operator === '=' ? versioned.test(one.version) : isAtLeast(host, one.version, version))
  const verdicts = await Promise.all(found.map(fits))
  return found.filter((_, at) => verdicts[at])
}

function withVerb(verb: string[], operands: string[]): string[] {
  return operands.length > 0 ? [...verb, ...operands] : []
}
