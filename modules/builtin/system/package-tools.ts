import type { Host } from '#agent/api/host.ts'
import { badArguments, failure } from '#lib/errors.ts'
import type { CommandOutcome } from '#protocol/change.ts'
import type { TaskResult } from '#protocol/messages.ts'

export const PACKAGE_ENV = { LC_ALL: 'C', DEBIAN_FRONTEND: 'noninteractive' }

/** Puts a question to a package tool. Any status but the expected ones fails the task. */
export async function ask(host: Host, argv: string[], expected = [0]): Promise<CommandOutcome> {
  const outcome = await host.query(argv, { env: PACKAGE_ENV, timeout: 300 })
  if (expected.includes(outcome.rc)) return outcome
  if (outcome.rc === 127) {
    throw failure(`The host has no ${argv[0]}`, 'Use `package`, which picks the package manager of the host.')
  }
  throw failure(
    `${argv[0]} failed: ${(outcome.stderr || outcome.stdout).trim()}`,
    'Check the names and versions, and whether the task needs `update_cache: true`.',
  )
}

export function requireNames(names: string[], valid: RegExp): void {
  const odd = names.find((name) => !valid.test(name) || /^\*+$/.test(name))
  if (odd === undefined) return
  throw badArguments(
    `${JSON.stringify(odd)} is not a package name that nodemend takes`,
    'Give a name, perhaps with a version. Ranges, groups and URLs need `command`; `*` needs `state: latest`.',
  )
}

export function managerOutput([outcome]: unknown[]): TaskResult {
  const { stdout = '', stderr = '' } = (outcome ?? {}) as Partial<CommandOutcome>
  return { stdout, stderr }
}
