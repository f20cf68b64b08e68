import type { Host, Plan, Planner, PlannerArgs } from '#agent/api/plan.ts'
import { badArguments } from '#lib/errors.ts'
import { splitShellWords } from '#lib/shell-words.ts'
import type { CommandOutcome } from '#protocol/change.ts'
import type { TaskResult } from '#protocol/messages.ts'
import { expandVariables } from '../../files/paths.ts'
import { findWorkingFolder, reasonNotToRun, userCommand } from '../user-command.ts'
import type * as specs from './spec.ts'

type SharedArgs = Omit<PlannerArgs<typeof specs.shell>, 'cmd' | 'executable'>

export const command: Planner<typeof specs.command> = (args, host) => {
  const words = args.argv ?? splitShellWords(args.cmd ?? '')
  if (words.length === 0 || (args.argv && args.cmd)) {
    throw badArguments('command needs either a command line or `argv`', 'Give exactly one of them.')
  }
  const expand = (word: string) => expandVariables(host, word).replace(/^~(?=\/|$)/, () => host.user.home)
  const plan = planCommand(args.expand_argument_vars ? words.map(expand) : words, words, args, host)
  return args.executable ? { ...plan, warnings: ['command ignores `executable`, which only shell uses'] } : plan
}

export const shell: Planner<typeof specs.shell> = (args, host) =>
  planCommand([args.executable, '-c', args.cmd], args.cmd, args, host)

function planCommand(argv: string[], cmd: string | string[], args: SharedArgs, host: Host): Plan {
  const notRun = { cmd, rc: 0, stdout: '', stderr: '', start: null, end: null, delta: null }
  const { cwd, fault } = findWorkingFolder(args, host)
  if (fault) return { result: { ...notRun, rc: null, failed: true, msg: fault } }
  const reason = reasonNotToRun(args, host)
  if (reason) return { result: { ...notRun, stdout: `skipped, since ${reason}`, msg: `Not run, since ${reason}` } }

  const stdin = args.stdin && args.stdin_add_newline ? `${args.stdin}\n` : args.stdin
  const result = ([outcome]: unknown[]): TaskResult => {
    if (!outcome) return { ...notRun, msg: 'The command would run' }
    const ran = outcome as CommandOutcome
    if (ran.notFound) {
      return { ...notRun, rc: 2, changed: false, failed: true, msg: `There is no executable named ${argv[0]}` }
    }
    return { cmd, ...describeCommand(ran, args.strip_empty_ends) }
  }
  return { changes: [userCommand({ argv, stdin, cwd }, args)], result }
}

export function describeCommand({ rc, stdout, stderr, started, ended }: CommandOutcome, strip: boolean): TaskResult {
  const span = new Date(ended - started).toISOString()
  return {
    rc,
    stdout: strip ? withoutLastNewlines(stdout) : stdout,
    stderr: strip ? withoutLastNewlines(stderr) : stderr,
    start: localTime(started),
    end: localTime(ended),
    delta: `${Math.floor((ended - started) / 3_600_000)}${span.slice(13, 23)}000`,
    ...(rc === 0 ? { msg: '' } : { failed: true, msg: 'non-zero return code' }),
  }
}

function withoutLastNewlines(text: string): string {
  let end = text.length
  while (text[end - 1] === '\n' || text[end - 1] === '\r') end--
  return text.slice(0, end)
}

function localTime(time: number): string {
  const shifted = new Date(time - new Date(time).getTimezoneOffset() * 60_000)
  return shifted.toISOString().replace('T', ' ').replace('Z', '000')
}
