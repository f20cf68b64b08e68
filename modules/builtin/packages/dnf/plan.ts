import type { Host, Planner } from '#agent/api/plan.ts'
import { labelOf, parseDnfTransaction, type Package, type Step } from '#agent/formats/packages.ts'
import { unique } from '#lib/data.ts'
import type { CommandOutcome } from '#protocol/change.ts'
import { afterForeseen, foresee, foreseeSteps, isAhead, isOnDisk, NOT_YET_KNOWN } from '../foresight.ts'
import { ask, command, describeSteps, listRpms, outputOf, PACKAGE_ENV as env } from '../tools.ts'
import { commandLine, findDnf, rpmFor, type Args } from './command-line.ts'
import { list } from './list.ts'
import { findRequests, type Operand, type Request } from './request.ts'
import type * as specs from './spec.ts'

const SETTINGS = ['/etc/yum.repos.d', '/etc/dnf', '/etc/dnf/vars', '/etc/yum.conf']
const DECLINED = /Operation aborted|Exiting on user command/

interface Transaction extends Request {
  steps: Step[]
  /** Absent if dnf could not be asked. */
  output?: CommandOutcome
}

export const dnfRefresh: Planner<typeof specs.dnfRefresh> = (args, host) => ({
  changes: [
    ['clean', 'expire-cache'],
    ['makecache', '-y'],
  ].map((words) => command(commandLine(args, host, words), { undo: 'nothing', ...foresee(host, { refreshed: true }) })),
  result: { changed: false, msg: 'Cache updated', results: [], rc: 0 },
})

export const dnf: Planner<typeof specs.dnf> = async (args, host) => {
  if (args.list) return { result: { msg: '', results: await list(args, host, args.list) } }
  const installed = await listRpms(host, rpmFor(args))
  const { requests, notes } = await findRequests(args, host, installed)
  const transactions: Transaction[] = []
  const warnings: string[] = []
  for (const request of requests) {
    // A group that is only now being installed cannot be upgraded.
    const isBusy = transactions.some(({ steps }) => steps.length > 0)
    const own = only(request, ({ word }) => !(isBusy && word.startsWith('@')))
    if (own) transactions.push(await simulateWithoutDowngrades(args, host, own, warnings))
  }

  // dnf reads signed metadata only after it has been told to accept the key, which a simulation never does.
  const asksForKey = transactions.some(({ output }) => /Importing (?:GPG|OpenPGP) key/.test(output?.stderr ?? ''))
  if (asksForKey && !args.refreshed) return { result: { needsRefresh: true } }
  const refused = transactions.find(({ output }) => output && isRefusal(output))
  const { program } = findDnf(args, host)
  if (refused && !args.stale && !isAhead(host, SETTINGS)) return { result: failureOf(program, refused.output!) }

  const due = transactions.filter((one) => one.steps.length > 0 || (one.output && isRefusal(one.output)))
  const steps = due.flatMap((one) => one.steps)
  const isGuess = Boolean(refused) || due.some(({ output }) => !output)
  const changes = due.map((one) =>
    command([...lineFor(args, host, one), '-y'], {
      anyStatus: true,
      why: describeSteps(one.steps),
      undo: undoOf(args, one),
      ...foreseeSteps(host, 'rpms', args.download_only ? [] : steps, isGuess),
    }),
  )
  const skipped = args.skip_broken ? transactions.flatMap(({ output }) => (output ? unavailable(output) : [])) : []
  const results = unique([...notes, ...skipped, ...resultsOf(args, steps, installed)])
  return {
    changes,
    warnings,
    unknown: refused && NOT_YET_KNOWN,
    result: (outcomes) => {
      const failed = (outcomes as (CommandOutcome | undefined)[]).find((outcome) => outcome?.rc)
      if (failed) return failureOf(program, failed)
      const msg =
        due.length === 0
          ? 'Nothing to do'
          : outcomes[0]
            ? ''
            : 'Check mode: No changes made, but would have if not in check mode'
      return { msg, rc: 0, results, ...outputOf(program, outcomes[0]) }
    },
  }
}

/** dnf takes the name of an older version as an order to downgrade, and yum passes it over. */
async function simulateWithoutDowngrades(
  args: Args,
  host: Host,
  request: Request,
  warnings: string[],
): Promise<Transaction> {
  const first = await simulate(args, host, request)
  if (request.verb !== 'install') return first
  if (args.allow_downgrade) {
    const isPassedOver =
      first.steps.length === 0 && /already installed\. Checking for update/.test(first.output?.stdout ?? '')
    return isPassedOver ? simulate(args, host, { ...request, verb: 'downgrade' }) : first
  }
  const lowered = first.steps.filter(({ action }) => action === 'downgrade').map(({ name }) => name)
  const older = request.operands.filter(({ label }) => lowered.includes(splitLabel(label).name))
  if (older.length === 0) return first
  warnings.push(
    ...older.map(({ label }) => `A newer version than ${label} is installed, and stays without allow_downgrade.`),
  )
  const rest = only(request, (operand) => !older.includes(operand))
  return rest ? simulate(args, host, rest) : { ...request, steps: [] }
}

async function simulate(args: Args, host: Host, request: Request): Promise<Transaction> {
  const action = request.verb === 'remove' ? 'remove' : 'install'
  const needed = request.operands
    .filter(({ isNeeded }) => isNeeded)
    .map(({ label }): Step => ({ action, ...splitLabel(label) }))
  const isUnseen = ({ word }: Operand) => word.endsWith('.rpm') && !isOnDisk(host, word)
  if (request.operands.some(isUnseen)) return { ...request, steps: needed }
  const output = await ask(host, [...lineFor(args, host, request), '--assumeno'], [0, 1])
  return {
    ...request,
    output,
    steps: isRefusal(output) ? needed : afterForeseen(host, 'rpms', parseDnfTransaction(output.stdout), needed),
  }
}

/** Undefined if no operand is left, since a bare verb would concern every package. */
function only(request: Request, keep: (operand: Operand) => boolean): Request | undefined {
  const operands = request.operands.filter(keep)
  return operands.length > 0 || request.operands.length === 0 ? { ...request, operands } : undefined
}

function lineFor(args: Args, host: Host, { verb, operands }: Request): string[] {
  return commandLine(args, host, [verb, ...operands.map(({ word }) => word)])
}

function isRefusal({ rc, stdout, stderr }: CommandOutcome): boolean {
  return rc !== 0 && !DECLINED.test(stdout + stderr)
}

/** A version starts with a number and then a dot or a colon, so that a name such as python3-3to2 stays whole. */
function splitLabel(label: string): Package {
  const [, name = '', version = '', arch = ''] =
    /^(.+?)(?:(?:-| *[<>=]+ *)(\d+[.:][^-]*(?:-[^-]*?)?|\d+-[^-]+?))?(?:\.(noarch|x86_64|aarch64|ppc64le|s390x|i686))?$/.exec(
      label,
    )!
  return { name, arch, version }
}

function failureOf(program: string, outcome: CommandOutcome) {
  return { results: [], failures: unavailable(outcome), ...outputOf(program, outcome) }
}

function unavailable({ stdout, stderr }: CommandOutcome): string[] {
  const names = [...`${stdout}\n${stderr}`.matchAll(/^No match for argument: (.+)/gm)]
  return names.map(([, name]) => `No package ${name} available.`)
}

/** In Ansible's words, where an upgrade is an installation and a removal. */
function resultsOf(args: Args, steps: Step[], installed: Package[]): string[] {
  const replaced = steps.filter(({ action }) => action === 'upgrade' || action === 'downgrade')
  const gone = installed.filter(({ name, arch }) => replaced.some((step) => step.name === name && step.arch === arch))
  return [
    ...steps
      .filter(({ action }) => action !== 'remove')
      .map((step) => `${args.download_only ? 'Downloaded' : 'Installed'}: ${labelOf(step)}`),
    ...[...steps.filter(({ action }) => action === 'remove'), ...gone].map((found) => `Removed: ${labelOf(found)}`),
  ]
}

/** Only new packages can be taken back. Unlike dnf, rpm refuses if something has come to depend on them. */
function undoOf(args: Args, { steps, operands }: Transaction) {
  if (args.download_only) return 'nothing'
  // dnf would go on counting a group as installed.
  if (operands.some(({ word }) => word.startsWith('@')) || steps.some(({ action }) => action !== 'install'))
    return undefined
  return { argv: [...rpmFor(args), '--erase', ...steps.map(labelOf)], env }
}
