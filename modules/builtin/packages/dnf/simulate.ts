// Asking dnf what it would do, by declining each transaction.
import type { Host } from '#agent/api/plan.ts'
import { parseDnfTransaction, type Package, type Step } from '#agent/formats/packages.ts'
import type { CommandOutcome } from '#protocol/change.ts'
import { afterForeseen, isOnDisk } from '../foresight.ts'
import { ask } from '../tools.ts'
import { commandLine, type Args } from './command-line.ts'
import { matches, type Operand, type Request } from './request.ts'

const DECLINED = /Operation aborted|Exiting on user command/
const YUM_PASSED_OVER = /already installed\. Checking for update/

export interface Transaction extends Request {
  steps: Step[]
  /** Absent if dnf could not be asked. */
  output?: CommandOutcome
  isRefused?: boolean
}

export async function simulateAll(args: Args, host: Host, requests: Request[]) {
  const transactions: Transaction[] = []
  const warnings: string[] = []
  for (const whole of requests) {
    // A group that is only now being installed cannot be upgraded.
    const isBusy = transactions.some(({ steps }) => steps.length > 0)
    const request = only(whole, ({ word }) => !(isBusy && word.startsWith('@')))
    if (!request) continue
    const first = await simulate(args, host, request)
    // dnf takes the name of an older version as an order to downgrade, and yum passes it over.
    const older = args.allow_downgrade ? [] : request.operands.filter((operand) => isDowngrade(operand, first))
    const rest = only(request, (operand) => !older.includes(operand))
    warnings.push(
      ...older.map(({ label }) => `A newer version than ${label} is installed, and stays without allow_downgrade.`),
    )
    if (args.allow_downgrade && first.steps.length === 0 && YUM_PASSED_OVER.test(first.output?.stdout ?? '')) {
      transactions.push(await simulate(args, host, { ...request, verb: 'downgrade' }))
    } else if (rest) transactions.push(older.length > 0 ? await simulate(args, host, rest) : first)
  }
  return { transactions, warnings }
}

export function lineFor(args: Args, host: Host, { verb, operands }: Request): string[] {
  return commandLine(args, host, [verb, ...operands.map(({ word }) => word)])
}

async function simulate(args: Args, host: Host, request: Request): Promise<Transaction> {
  const action = request.verb === 'remove' ? 'remove' : 'install'
  const needed = request.operands.flatMap(({ label, isNeeded }): Step[] =>
    isNeeded ? [{ action, ...guessPackage(label) }] : [],
  )
  if (request.operands.some(({ word }) => word.endsWith('.rpm') && !isOnDisk(host, word)))
    return { ...request, steps: needed }
  const output = await ask(host, [...lineFor(args, host, request), '--assumeno'], [0, 1])
  if (output.rc !== 0 && !DECLINED.test(output.stdout + output.stderr))
    return { ...request, output, steps: needed, isRefused: true }
  return { ...request, output, steps: afterForeseen(host, 'rpms', parseDnfTransaction(output.stdout), needed) }
}

function isDowngrade({ label }: Operand, { steps }: Transaction): boolean {
  return matches(
    label.split(/ *[<>=]/)[0]!,
    steps.filter(({ action }) => action === 'downgrade'),
  )
}

/** Undefined if no operand is left, since a bare verb would concern every package. */
function only(request: Request, keep: (operand: Operand) => boolean): Request | undefined {
  const operands = request.operands.filter(keep)
  return operands.length > 0 || request.operands.length === 0 ? { ...request, operands } : undefined
}

/** Only a repository could tell where the name ends. Most versions start with a number and a dot, and few names hold one. */
function guessPackage(label: string): Package {
  const [, rest = label, arch = ''] = /^(.+)\.(noarch|x86_64|aarch64|ppc64le|s390x|i686)$/.exec(label) ?? []
  const [, name = rest, version = ''] = /^(.+?)(?: *[<>=]+ *|-(?=\d+[.:]))(.+)$/.exec(rest) ?? []
  return { name, arch, version }
}
