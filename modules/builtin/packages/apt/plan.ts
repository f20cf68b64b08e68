import type { Files } from '#agent/api/host.ts'
import type { Change, Host, Plan, Planner, PlannerArgs } from '#agent/api/plan.ts'
import { parseAptSimulation, type Step } from '#agent/formats/packages.ts'
import { failure } from '#lib/errors.ts'
import type { CommandOutcome } from '#protocol/change.ts'
import {
  afterForeseen,
  foresee,
  foreseeSteps,
  hasPreviewedEdits,
  isAhead,
  isOnDisk,
  NOT_YET_KNOWN,
  readForeseen,
} from '../foresight.ts'
import { ask, command, describeSteps, outputOf, PACKAGE_ENV as env } from '../tools.ts'
import { findRequest, isAtLeast, type Request } from './request.ts'
import type * as specs from './spec.ts'

type Args = PlannerArgs<typeof specs.apt>

const LISTS = ['/var/lib/apt/periodic/update-success-stamp', '/var/lib/apt/lists']
const SETTINGS = ['', '/sources.list.d', '/preferences.d', '/apt.conf.d'].map((folder) => `/etc/apt${folder}`)
const POLICY = '/usr/sbin/policy-rc.d'

export const aptClean: Planner<typeof specs.aptClean> = () => ({
  changes: [command(['apt-get', 'clean'], { undo: 'nothing' })],
  result: ([outcome]) => ({ msg: '', ...outputOf('apt-get', outcome) }),
})

export const aptRefresh: Planner<typeof specs.aptRefresh> = ({ cache_valid_time }, host) => {
  const before = lastRefresh(host.files)
  const age = readForeseen(host).refreshed ? 0 : Date.now() - before
  const due = cache_valid_time === 0 || age > cache_valid_time * 1000
  const argv = ['apt-get', '-q', '-o', 'APT::Update::Error-Mode=any', 'update']
  return {
    changes: due ? [command(argv, { undo: 'nothing', ...foresee(host, { refreshed: true }) })] : [],
    result: ([outcome]) => {
      const changed = due && (!outcome || lastRefresh(host.files) !== before)
      return { changed, cache_updated: changed, cache_update_time: Math.floor(lastRefresh(host.files) / 1000) }
    },
  }
}

export const apt: Planner<typeof specs.apt> = async (args, host) => {
  const request = await findRequest(args, host)
  const { work, output, unknown } = request.words.length > 0 ? await simulate(args, host, request) : {}
  const times = () => ({ cache_update_time: Math.floor(lastRefresh(host.files) / 1000) })
  if (output?.rc) return { result: { ...times(), ...refusalOf(output) } }
  const changes = [...(work ? underPolicy(args, host, work) : []), ...markAsManual(host, request)]
  const result: Plan['result'] = (outcomes) => {
    const idle = args.name ? undefined : output
    const printed = outputOf('apt-get', work ? (outcomes[changes.indexOf(work)] ?? output) : idle)
    const msg = request.words[0]?.endsWith('upgrade') ? printed.stdout : undefined
    return { changed: Boolean(work), ...times(), msg, ...printed }
  }
  const isSkipped = args.autoremove && request.words[0] === 'autoclean'
  const warnings = isSkipped
    ? ['As in Ansible, `autoremove` does nothing beside `autoclean`. Give it its own task.']
    : []
  return { changes, result, unknown, warnings }
}

interface Simulated {
  work?: Change
  output?: CommandOutcome
  unknown?: string
}

async function simulate(args: Args, host: Host, { words, needed = [], named = [] }: Request): Promise<Simulated> {
  const argv = ['apt-get', '-y', '-q', ...optionsOf(args, words[0]!), ...words]
  const workFor = (steps: Step[], isGuess: boolean) =>
    command(argv, {
      anyStatus: true,
      why: describeSteps(steps),
      undo: undoOf(steps),
      ...foreseeSteps(host, 'debs', steps, isGuess),
    })
  const guess = { work: workFor(needed, true), unknown: NOT_YET_KNOWN }
  if (args.packageFiles?.some(({ path }) => !isOnDisk(host, path))) return { work: guess.work }

  const output = await ask(host, [...argv, '--simulate'], [0, 100])
  const mayChange = () => args.stale || isAhead(host, SETTINGS)
  if (output.rc !== 0) return mayChange() ? guess : { output }
  if (words[0] === 'autoclean') {
    return { output, work: /^Del /m.test(output.stdout) ? command(argv, { undo: 'nothing' }) : undefined }
  }
  const steps = afterForeseen(host, 'debs', parseAptSimulation(output.stdout), needed)
  for (const { name, operator, version } of named) {
    if (operator !== '>=' || !needed.some((step) => step.name === name)) continue
    const offered = steps.find((step) => step.name === name)?.version
    if (offered && (await isAtLeast(host, offered, version))) continue
    if (mayChange()) return guess
    throw failure(`no available installation candidate for ${name}>=${version}`, 'Add a repository that has it.')
  }
  if (steps.length > 0) return { output, work: workFor(steps, false) }
  // A repository or a pin that the preview has added may bring a higher version.
  return {
    output,
    unknown: !words[0]!.endsWith('remove') && hasPreviewedEdits(host, SETTINGS) ? NOT_YET_KNOWN : undefined,
  }
}

/** Playbooks look for Ansible's words for an unknown package. */
function refusalOf(simulation: CommandOutcome) {
  const output = outputOf('apt-get', simulation)
  const [, name] = /Unable to locate package (\S+)/.exec(simulation.stderr) ?? []
  const hint = 'Check the name, and whether the task needs `update_cache: true`.'
  return name ? { ...output, msg: `No package matching '${name}' is available. ${hint}` } : output
}

function lastRefresh(files: Files): number {
  return LISTS.map((path) => files.stat(path)?.modified).find(Boolean) ?? 0
}

function optionsOf(args: Args, verb: string): string[] {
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
    '--auto-remove': args.autoremove && verb !== 'build-dep',
    '--no-remove': args.fail_on_autoremove && !verb.endsWith('remove'),
    '--only-upgrade': args.only_upgrade,
    '--allow-downgrades': args.allow_downgrade || args.force,
    '--allow-change-held-packages': args.allow_change_held_packages || args.force,
    '--allow-unauthenticated': args.allow_unauthenticated || args.force,
  }
  const chosen = Object.entries(flags).flatMap(([flag, on]) => (on && verb !== 'autoclean' ? [flag] : []))
  return [...settings.flatMap((setting) => ['-o', setting]), ...chosen]
}

/** Only new packages can be taken back. Unlike apt-get, dpkg refuses if something has come to depend on them. */
function undoOf(steps: Step[]) {
  if (steps.length === 0 || steps.some(({ action }) => action !== 'install')) return undefined
  return { argv: ['dpkg', '--remove', ...steps.map(({ name }) => name)], env }
}

/** The policy is put back at once. As a temporary change, it does not outlast a run that is killed either. */
function underPolicy({ policy_rc_d }: Args, { files }: Host, work: Change): Change[] {
  if (policy_rc_d === undefined) return [work]
  const old = files.lstat(POLICY)
  const restore: Change = !old
    ? { kind: 'remove', path: POLICY }
    : old.target
      ? { kind: 'link', path: POLICY, target: old.target }
      : { kind: 'write', path: POLICY, content: files.read(POLICY)!, mode: old.mode }
  const content = `#!/bin/sh\nexit ${policy_rc_d}\n`
  return [
    { kind: 'write', path: POLICY, content, mode: 0o755, replaceLink: true, temporary: true },
    work,
    { ...restore, bookkeeping: true },
  ]
}

/** A package that came as a dependency and is now asked for must survive `autoremove`. Ansible counts this as no change. */
function markAsManual({ files }: Host, { named = [] }: Request): Change[] {
  const states = named.length > 0 ? (files.readText('/var/lib/apt/extended_states') ?? '') : ''
  const automatic = [...states.matchAll(/^Package: (\S+)\n(?:.+\n)*?Auto-Installed: 1/gm)].map(([, name]) => name)
  const names = named.map(({ name }) => name).filter((name) => automatic.includes(name))
  if (names.length === 0) return []
  return [command(['apt-mark', 'manual', ...names], { undo: { argv: ['apt-mark', 'auto', ...names], env } })]
}
