import type { Planner } from '#agent/api/plan.ts'
import { shellQuote } from '#lib/data.ts'
import { failure } from '#lib/errors.ts'
import type { CommandOutcome } from '#protocol/change.ts'
import { findWorkingFolder, reasonNotToRun, userCommand } from '../user-command.ts'
import type * as specs from './spec.ts'

export const runScript: Planner<typeof specs.runScript> = async (args, host) => {
  const reason = reasonNotToRun({ ...args, chdir: undefined }, host)
  if (reason) return { result: { skipped: true, msg: `Not run, since ${reason}` } }

  const { cwd, fault } = findWorkingFolder(args, host)
  if (fault) return { result: { failed: true, msg: fault } }

  const bytes = await host.body(args.body)
  const text = bytes.toString()
  if (!bytes.equals(Buffer.from(text))) {
    throw failure(
      `The script ${args.name} is not UTF-8 text`,
      'Put it on the host with `copy`, and run it with `command`.',
    )
  }
  // Naming the interpreter lets the script run where the temporary folder is mounted noexec.
  const line = [
    'folder=$(mktemp -d) || exit',
    `trap 'rm -f "$folder/$0"; rmdir "$folder"' EXIT`,
    `cat >"$folder/$0" && ${args.executable ?? interpreterOf(text)} "$folder/$0" ${args.parameters}`,
  ].join('; ')
  const change = userCommand({ argv: ['/bin/sh', '-c', line, args.name], stdin: text, cwd }, args)
  return {
    changes: [{ ...change, why: `script ${args.name}` }],
    result: ([outcome]) => {
      if (!outcome) return {}
      const { rc, stdout, stderr } = outcome as CommandOutcome
      return { rc, stdout, stderr, ...(rc !== 0 && { failed: true, msg: 'non-zero return code' }) }
    },
  }
}

/** As the kernel reads a `#!` line: a program and at most one argument. */
function interpreterOf(script: string): string {
  const [, program = '/bin/sh', argument] = /^#![ \t]*(\S+)[ \t]*(.*)/.exec(script) ?? []
  return [program, ...(argument ? [argument.trim()] : [])].map(shellQuote).join(' ')
}
