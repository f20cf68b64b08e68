// What `doctor --fix` does about the findings.
import { groupBy } from '#lib/data.ts'
import { loadInventoryFor } from '../inventory/index.ts'
import { isProblem, severityRank, type Finding, type Repair } from '../model/finding.ts'
import type { RunSettings, UserIO } from '../model/options.ts'
import { loadPlaybook } from '../playbook/index.ts'
import { runPlaybook } from '../run/playbook.ts'
import type { Check } from './check.ts'

export interface FixPlan {
  /** One finding for each command, in the order in which they are to run. */
  steps: Finding[]
  /** The causes that are left to the operator. */
  left: Finding[]
}

export function planFixes(findings: Finding[], checks: Check[]): FixPlan {
  const causes = findings.filter((finding) => isProblem(finding) && !finding.causedBy)
  const distinct = groupBy(causes, ({ fix, message }) => fix ?? message).map((group) => group[0]!)
  const rank = ({ check, repair }: Finding) => {
    const policy = repair && checks.find(({ id }) => id === check)?.repairs?.[repair.playbook]
    return typeof policy === 'object' ? policy.fixOrder : -1
  }
  // A repair verifies its work by using the cluster, which another error would spoil. So warnings wait.
  const order = (a: Finding, b: Finding) => severityRank(b) - severityRank(a) || rank(a) - rank(b)
  return {
    steps: distinct.filter((each) => rank(each) >= 0).sort(order),
    left: distinct.filter((each) => rank(each) < 0),
  }
}

/** As its printed command would: the repair shows its own plan, and asks. Gives the exit status. */
export function runRepair({ playbook: name, vars, hosts }: Repair, base: RunSettings, io: UserIO): Promise<number> {
  const settings = { ...base, limit: hosts?.join(',') ?? base.limit, extraVars: { ...base.extraVars, ...vars } }
  const playbook = loadPlaybook(name, { rolesPath: [], extraVars: settings.extraVars })
  const inventory = loadInventoryFor(playbook, settings.inventory)
  return runPlaybook({ playbook, inventory, settings, io, command: 'run' })
}
