import type { Files, Host } from '#agent/api/host.ts'
import type { Change, Planner, PlannerArgs } from '#agent/api/plan.ts'
import { DPKG_FORMAT, parseAptSimulation, parsePackages, type AptStep } from '#agent/formats/packages.ts'
import { badArguments } from '#lib/errors.ts'
import { compileGlob } from '#lib/glob.ts'
import { ask, managerOutput, PACKAGE_ENV as env, requireNames } from '../package-tools.ts'
import type * as specs from './spec.ts'

type Args = PlannerArgs<typeof specs.apt>

const LISTS = ['/var/lib/apt/periodic/update-success-stamp', '/var/lib/apt/lists']
// apt-get would take a dash at the end of a name as an order to remove it.
const NAME = /^[a-z\d*][\w.+*?:/-]*(?<!-)(?:=[\w.+*?:~-]+(?<!-))?$/i

export const aptRefresh: Planner<typeof specs.aptRefresh> = ({ cache_valid_time }, { files }) => {
  const before = lastRefresh(files)
  const due = cache_valid_time === 0 || Date.now() - before > cache_valid_time * 1000
  const argv = ['apt-get', '-q', '-o', 'APT::Update::Error-Mode=any', '-o', 'Acquire::Retries=3', 'update']
  return {
    changes: due ? [{ kind: 'command', argv, env, repeatable: true, undo: 'nothing' }] : [],
    result: ([outcome]) => {
      const changed = due && (!outcome || lastRefresh(files) !== before)
      return { changed, cache_updated: changed, cache_update_time: Math.floor(lastRefresh(files) / 1000) }
    },
  }
}

export const apt: Planner<typeof specs.apt> = async (args, host) => {
  const request = await findRequest(args, host)
  const result = { cache_update_time: Math.floor(lastRefresh(host.files) / 1000) }
  if (!request) return { result }
  const argv = ['apt-get', '-y', '-q', ...optionsOf(args), ...request]
  const change: Change = { kind: 'command', argv, env, repeatable: true }
  const simulation = await ask(host, [...argv, '--simulate'], args.stale ? [0, 100] : [0])
  if (simulation.rc !== 0) return { changes: [change], unknown: 'The package lists have to be refreshed first.' }
  const steps = parseAptSimulation(simulation.stdout)
  if (steps.length === 0) return { result: { ...result, stdout: '', stderr: '' } }
  const why = steps.map(({ action, name }) => `${action} ${name}`).join(', ')
  return {
    changes: [{ ...change, why, undo: undoOf(steps) }],
    result: ([outcome]) => ({ ...result, ...managerOutput([outcome ?? simulation]) }),
  }
}

function lastRefresh(files: Files): number {
  return LISTS.map((path) => files.stat(path)?.modified).find(Boolean) ?? 0
}

/** The verb and operands for apt-get, unless the installed packages already show that nothing is due. */
async function findRequest(args: Args, host: Host): Promise<string[] | undefined> {
  const { name: names = [], deb, state } = args
  const upgrade = args.upgrade === 'no' || args.upgrade === 'False' ? undefined : args.upgrade
  if ([names.length, deb, upgrade].filter(Boolean).length > 1 || (deb && state !== 'present')) {
    throw badArguments('apt takes one of `name`, `upgrade` and `deb`, which only installs', 'Split the task.')
  }
  if (deb) return ['install', host.files.absolute(deb)]
  if (upgrade === 'dist' || upgrade === 'full') return ['dist-upgrade']
  if (upgrade || (state === 'latest' && names.join() === '*')) return ['upgrade', '--with-new-pkgs']
  if (names.length === 0) return args.autoremove ? ['autoremove'] : undefined

  requireNames(names, NAME)
  const listing = await ask(host, ['dpkg-query', '--show', `--showformat=${DPKG_FORMAT}`])
  const broken = ['half-installed', 'unpacked', 'half-configured', ...(args.purge ? ['config-files'] : [])]
  const installed = parsePackages(listing.stdout, ['installed', ...(state === 'absent' ? broken : [])])
  const matches = (wanted: string) => {
    const [name = '', version = '*'] = wanted.split('=')
    const [named, versioned] = [compileGlob(name.includes(':') ? name : `${name}:*`), compileGlob(version)]
    return installed.filter((found) => named.test(`${found.name}:${found.arch}`) && versioned.test(found.version))
  }
  if (state === 'absent') {
    const toRemove = names.flatMap(matches).map(({ name, arch }) => `${name}:${arch}`)
    return toRemove.length > 0 ? ['remove', ...toRemove] : undefined
  }
  const due = state === 'latest' ? names : names.filter((name) => matches(name).length === 0)
  return due.length > 0 ? ['install', ...due] : undefined
}

function optionsOf(args: Args): string[] {
  const settings = [
    ...args.dpkg_options.map((option) => `Dpkg::Options::=--${option}`),
    `DPkg::Lock::Timeout=${args.lock_timeout}`,
    // Otherwise an unknown name with a dot in it is taken for a regular expression.
    'APT::Cmd::Pattern-Only=true',
    ...(args.install_recommends === undefined ? [] : [`APT::Install-Recommends=${args.install_recommends}`]),
    ...(args.default_release ? [`APT::Default-Release=${args.default_release}`] : []),
  ]
  const flags = {
    '--purge': args.purge,
    '--auto-remove': args.autoremove,
    '--only-upgrade': args.only_upgrade,
    '--allow-downgrades': args.allow_downgrade || args.force,
    '--allow-change-held-packages': args.allow_change_held_packages || args.force,
    '--allow-unauthenticated': args.allow_unauthenticated || args.force,
  }
  const chosen = Object.entries(flags).flatMap(([flag, on]) => (on ? [flag] : []))
  return [...settings.flatMap((setting) => ['-o', setting]), ...chosen]
}

/** Only new packages can be taken back. Unlike apt-get, dpkg refuses if something has come to depend on them. */
function undoOf(steps: AptStep[]) {
  if (steps.some(({ action }) => action !== 'install')) return undefined
  return { argv: ['dpkg', '--remove', ...steps.map(({ name }) => name)], env }
}
