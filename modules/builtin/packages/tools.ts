// Running package managers, and asking them.
import type { Host } from '#agent/api/host.ts'
import { DPKG_FORMAT, parsePackages, RPM_FORMAT, type ListedPackage, type Step } from '#agent/formats/packages.ts'
import { badArguments, failure, NodemendError } from '#lib/errors.ts'
import type { ChangeOf, CommandOutcome } from '#protocol/change.ts'
import type { TaskResult } from '#protocol/messages.ts'
import { isAhead, withForeseen } from './foresight.ts'

export const PACKAGE_ENV = { LC_ALL: 'C', DEBIAN_FRONTEND: 'noninteractive', DEBIAN_PRIORITY: 'critical' }

export function command(argv: string[], more?: Partial<ChangeOf<'command'>>): ChangeOf<'command'> {
  return { kind: 'command', argv, env: PACKAGE_ENV, repeatable: true, ...more }
}

/** Puts a question to a package tool. Any status but the expected ones fails the task. */
export async function ask(host: Host, argv: string[], expected = [0]): Promise<CommandOutcome> {
  const outcome = await host.query(argv, { env: PACKAGE_ENV, timeout: 300 })
  if (expected.includes(outcome.rc)) return outcome
  if (outcome.rc === 127 && isAhead(host))
    throw new NodemendError('unknown-value', `An earlier task may install ${argv[0]}.`)
  if (outcome.rc === 127) throw failure(`The host has no ${argv[0]}`, 'Use the module for its own package manager.')
  throw failure(complaint(argv[0]!, outcome), 'Run it on the host to find the cause.')
}

/** With the packages that earlier tasks of a preview would have installed or removed, here and below. */
export async function listDebs(host: Host): Promise<ListedPackage[]> {
  const { stdout } = await ask(host, ['dpkg-query', '--show', `--showformat=${DPKG_FORMAT}`])
  return withForeseen(host, 'debs', parsePackages(stdout))
}

export async function listRpms(host: Host, rpm = ['rpm']): Promise<ListedPackage[]> {
  const { stdout } = await ask(host, [...rpm, '-qa', '--queryformat', RPM_FORMAT])
  return withForeseen(host, 'rpms', parsePackages(stdout))
}

export function requireNames(names: string[], valid: RegExp): void {
  const odd = names.find((name) => !valid.test(name) || /^\*+$/.test(name))
  if (odd === undefined) return
  throw badArguments(
    `${JSON.stringify(odd)} is not a package name that nodemend takes`,
    'Give one name in each item, perhaps with a version. `*` must stand alone, with `state: latest`.',
  )
}

export function describeSteps(steps: Step[]): string {
  return steps.map(({ action, name, version }) => `${action} ${name} ${version}`.trim()).join(', ')
}

/** What a task registers of a package manager that it ran or simulated. */
export function outputOf(program: string, outcome: unknown): TaskResult {
  const { rc = 0, stdout = '', stderr = '' } = (outcome ?? {}) as Partial<CommandOutcome>
  if (rc === 0) return { stdout, stderr }
  return { failed: true, changed: false, msg: complaint(program, { stdout, stderr }), rc, stdout, stderr }
}

function complaint(program: string, { stdout, stderr }: Pick<CommandOutcome, 'stdout' | 'stderr'>): string {
  return `${program} failed: ${`${stdout}\n${stderr}`.trim().split('\n').filter(Boolean).slice(-12).join('\n')}`
}
