// What `doctor --fix` does about the findings.
import { dirname } from 'node:path'
import { loadInventory } from '../inventory/index.ts'
import { loadPlaybook } from '../playbook/index.ts'
import { groupBy } from '../report/text.ts'
import { runPlaybook } from '../run/index.ts'
import type { Operator, RunSettings } from '../run/options.ts'
import { gravity, isProblem, type Finding, type Repair } from './finding.ts'

/** Each needs those before it to be done. No repair that resets, reboots or bypasses a webhook is among them. */
const SAFE_ORDER = [
  'quarantine-stray-manifests',
  'change-node-ip',
  'renew-certs',
  'purge-proxy-env',
  'add-cert-sans',
  'restart-control-plane',
  'refresh-sa-tokens',
  'fix-cni-conflict',
]

export interface Treatment {
  /** One finding for each command, in the order in which they are to run. */
  steps: Finding[]
  /** The causes that are left to the operator. */
  left: Finding[]
}

export function planTreatment(findings: Finding[]): Treatment {
  const causes = findings.filter((finding) => isProblem(finding) && !finding.causedBy)
  const distinct = groupBy(causes, ({ fix, message }) => fix ?? message).map((group) => group[0]!)
  const rank = ({ repair }: Finding) => SAFE_ORDER.indexOf(repair?.playbook ?? '')
  // A repair proves its cure by use, which an error that is still there would spoil. So warnings wait.
  const order = (a: Finding, b: Finding) => gravity(b) - gravity(a) || rank(a) - rank(b)
  return {
    steps: distinct.filter((each) => rank(each) >= 0).sort(order),
    left: distinct.filter((each) => rank(each) < 0),
  }
}

/** As its printed command would: the repair shows its own plan, and asks. Gives the exit status. */
export function runRepair(
  { playbook: name, vars, hosts }: Repair,
  base: RunSettings,
  operator: Operator,
): Promise<number> {
  const settings = { ...base, limit: hosts?.join(',') ?? base.limit, extraVars: { ...base.extraVars, ...vars } }
  const playbook = loadPlaybook(name, { rolesPath: [], extraVars: settings.extraVars })
  const inventory = loadInventory(settings.inventory, { playbookDir: dirname(playbook.path) })
  return runPlaybook({ playbook, inventory, settings, operator, command: 'run' })
}
