import type { Change, Host, Planner } from '#agent/api/plan.ts'
import { orUndefined } from '#lib/data.ts'
import { failure, NodemendError } from '#lib/errors.ts'
import type { CommandOutcome } from '#protocol/change.ts'
import { launcherOf } from './launchers.ts'
import { resultOf } from './result.ts'
import type * as specs from './spec.ts'

/** In the order of Ansible's discovery, and then what older hosts have. */
const PYTHONS = [
  ...[14, 13, 12, 11, 10, 9, 8].map((minor) => `python3.${minor}`),
  '/usr/bin/python3',
  'python3',
  '/usr/libexec/platform-python',
  'python2.7',
  'python',
]

export const runModule: Planner<typeof specs.runModule> = async (call, host) => {
  const { name } = call
  if (!host.live) throw new NodemendError('not-live', `${name} needs a running host, and nodemend_root is set`)
  const interpreter = interpreterFor(name, call.interpreter, host)
  const command = launcherOf(call, interpreter, await Promise.all(call.parts.map(host.keptBody)))
  const change: Change = { kind: 'command', ...command, anyStatus: true, interruptible: true }
  if (!call.check)
    return { changes: [change], result: ([outcome]) => (outcome ? resultOf(name, outcome as CommandOutcome) : {}) }
  // The task's own timeout is the only one.
  const result = resultOf(name, await host.query(command.argv, { ...command, timeout: 0 }))
  return { changes: result.changed ? [change] : [], result }
}

function interpreterFor(name: string, given: string[] | undefined, { files, environment }: Host): string[] {
  const folders = (environment.PATH ?? '').split(':').filter((folder) => folder.startsWith('/'))
  const pathsOf = (program: string) => (program.includes('/') ? [program] : folders.map((at) => `${at}/${program}`))
  const find = (programs: string[]) =>
    programs.flatMap(pathsOf).find((path) => orUndefined(() => files.stat(path))?.type === 'file')
  if (given?.length === 0) return []
  const [program, ...options] = given ?? []
  const found = find(program ? [program] : PYTHONS)
  if (found) return [files.absolute(found), ...options]
  throw failure(
    `${name} is not a native module, and needs ${program ?? 'Python'}, which the host lacks`,
    program
      ? 'Install it there, or name another with a variable such as `ansible_python_interpreter`.'
      : 'Install the package python3 there first, as the native `package` module can, or set `ansible_python_interpreter`.',
  )
}
