import type { CommandOutcome } from '../../../../protocol/change.ts'
import { NodemendError } from '../../../../protocol/errors.ts'
import type { TaskResult } from '../../../../protocol/messages.ts'
import type { Host } from '../../../host/host.ts'

export interface Staleness {
  /** A preview left out the refresh that the task asks for, so an unknown package may yet turn up. */
  stale?: boolean
}

export const PACKAGE_ENV = { LC_ALL: 'C', DEBIAN_FRONTEND: 'noninteractive' }

/** Puts a question to a package tool. Any status but the expected ones fails the task. */
export async function ask(host: Host, argv: string[], expected = [0]): Promise<CommandOutcome> {
  const outcome = await host.query(argv, { env: PACKAGE_ENV, timeout: 300 })
  if (expected.includes(outcome.rc)) return outcome
  if (outcome.rc === 127) {
    throw new NodemendError('task-failed', `The host has no ${argv[0]}`, {
      hint: 'Use `package`, which picks the package manager of the host.',
    })
  }
  throw new NodemendError('task-failed', `${argv[0]} failed: ${(outcome.stderr || outcome.stdout).trim()}`, {
    hint: 'Check the names and versions, and whether the task needs `update_cache: true`.',
  })
}

export function requireNames(names: string[], valid: RegExp): void {
  const odd = names.find((name) => !valid.test(name) || /^\*+$/.test(name))
  if (odd === undefined) return
  throw new NodemendError('invalid-argument', `${JSON.stringify(odd)} is not a package name that nodemend takes`, {
    hint: 'Give a name, perhaps with a version. Ranges, groups and URLs need `command`; `*` needs `state: latest`.',
  })
}

export function managerOutput([outcome]: unknown[]): TaskResult {
  const { stdout = '', stderr = '' } = (outcome ?? {}) as Partial<CommandOutcome>
  return { stdout, stderr }
}
