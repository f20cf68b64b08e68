import type { Change, Host, Plan, Planner, PlannerArgs } from '#agent/api/plan.ts'
import { parsePackages, RPM_FORMAT, type Package } from '#agent/formats/packages.ts'
import { compileGlob } from '#lib/glob.ts'
import { ask, managerOutput, PACKAGE_ENV as env, requireNames } from '../package-tools.ts'
import { hasProgram } from '../programs.ts'
import type * as specs from './spec.ts'

type Args = PlannerArgs<typeof specs.dnf>

const UPDATES_DUE = 100

export const dnfRefresh: Planner<typeof specs.dnfRefresh> = (args, host) => ({
  changes: [{ ...run(args, host, ['clean', 'expire-cache']), undo: 'nothing' }],
  result: { changed: false },
})

export const dnf: Planner<typeof specs.dnf> = async (args, host) => {
  const names = args.name ?? []
  if (args.state === 'latest' && names.join() === '*') return planOf(await upgrades(args, host, []))
  requireNames(names, /^[\w*][\w.+*?:~^()-]*(?<!\.rpm)$/)
  const installed = parsePackages((await ask(host, ['rpm', '-qa', '--queryformat', RPM_FORMAT])).stdout)
  const present = names.filter((name) => isInstalled(name, installed))
  if (args.state === 'absent' || args.state === 'removed') {
    return planOf(present.length > 0 ? [run(args, host, ['remove', ...present])] : [])
  }

  const missing: string[] = []
  const older: string[] = []
  for (const name of names.filter((wanted) => !present.includes(wanted))) {
    if (installed.some((found) => isNewerThan(name, found))) older.push(name)
    else if ((await ask(host, ['rpm', '-q', '--whatprovides', name], [0, 1])).rc === 0) present.push(name)
    else missing.push(name)
  }
  const changes: Change[] = missing.length > 0 ? [run(args, host, ['install', ...missing])] : []
  if (args.allow_downgrade && older.length > 0) changes.push(run(args, host, ['downgrade', ...older]))
  if (args.state === 'latest' && present.length > 0) changes.push(...(await upgrades(args, host, present)))
  const kept = args.allow_downgrade ? [] : older
  const warnings = kept.map((name) => `A newer version than ${name} is installed, and stays without allow_downgrade.`)
  return { ...planOf(changes), warnings }
}

function planOf(changes: Change[]): Plan {
  return { changes, result: (outcomes) => ({ rc: 0, ...managerOutput(outcomes) }) }
}

async function upgrades(args: Args, host: Host, names: string[]): Promise<Change[]> {
  const { rc } = await ask(host, run(args, host, ['check-update', ...names]).argv, [0, UPDATES_DUE])
  return rc === UPDATES_DUE ? [run(args, host, ['upgrade', ...names])] : []
}

function run(args: Args, host: Host, request: string[]) {
  const program = ['dnf', 'dnf5'].find((name) => hasProgram(host.files, name)) ?? 'yum'
  const argv = [
    program,
    '-y',
    // Without this, yum succeeds when only some of the names exist.
    ...(program === 'yum' ? ['--setopt=skip_missing_names_on_install=False'] : []),
    ...args.disablerepo.map((repo) => `--disablerepo=${repo}`),
    ...args.enablerepo.map((repo) => `--enablerepo=${repo}`),
    ...args.exclude.map((name) => `--exclude=${name}`),
    ...(args.disable_excludes ? [disableExcludes(host, program, args.disable_excludes)] : []),
    ...(args.disable_gpg_check ? ['--nogpgcheck'] : []),
    ...request,
  ]
  return { kind: 'command', argv, env, repeatable: true } as const
}

/** From Fedora 41, dnf is a link to dnf5, which has a setting in place of the flag. */
function disableExcludes({ files }: Host, program: string, scope: string): string {
  const isDnf5 = hasProgram(files, 'dnf5') && files.realpath(`/usr/bin/${program}`).endsWith('/dnf5')
  return isDnf5 ? `--setopt=disable_excludes=${scope === 'all' ? '*' : scope}` : `--disableexcludes=${scope}`
}

/** Tries each way of naming a package: with or without epoch, version, release and architecture. */
function isInstalled(wanted: string, installed: Package[]): boolean {
  const pattern = compileGlob(wanted)
  return installed.some(({ name, arch, version }) => {
    const versions = [version, version.replace(/^\d+:/, '')].flatMap((full) => [full, full.replace(/-[^-]*$/, '')])
    const labels = [name, ...versions.map((each) => `${name}-${each}`)]
    return labels.some((label) => pattern.test(label) || pattern.test(`${label}.${arch}`))
  })
}

function isNewerThan(wanted: string, { name, version }: Package): boolean {
  const pinned = wanted.startsWith(`${name}-`) ? wanted.slice(name.length + 1) : ''
  if (!/^\d+[.:]/.test(pinned)) return false
  const numbers = (text: string) => (text.match(/\d+/g) ?? []).map(Number)
  const have = numbers(pinned.includes(':') ? version : version.replace(/^\d+:/, ''))
  const gaps = numbers(pinned.split('*')[0]!).map((number, at) => (have[at] ?? 0) - number)
  return (gaps.find(Boolean) ?? 0) > 0
}
