import { dirname } from 'node:path'
import { NodemendError } from '../../protocol/errors.ts'
import { checksByHost } from '../doctor/index.ts'
import { loadInventory } from '../inventory/index.ts'
import { loadPlaybook } from '../playbook/index.ts'
import type { Playbook } from '../playbook/model.ts'
import type { Operator, RunSettings } from '../run/options.ts'
import { validate } from '../run/playbook.ts'
import { surveyBaselines } from './baseline.ts'
import type { Inspection } from './check.ts'
import { surveyHealth } from './doctor.ts'
import { surveyPlaybook } from './playbooks.ts'
import { watchOf } from './store.ts'

interface Request {
  names: string[]
  name?: string
  /** Doctor's checks and the baselines, beside the playbooks. */
  doctor?: boolean
  settings: RunSettings
  rolesPath: string[]
  operator: Operator
}

/** What a drift command is to look at. Invalid input throws here, before any host is contacted. */
export function loadSubjects(request: Request): Pick<Inspection, 'watch' | 'hosts' | 'surveyors'> {
  const { names, name, settings, rolesPath, operator } = request
  const playbooks = names.map((each) => loadPlaybook(each, { rolesPath, extraVars: settings.extraVars }))
  refuseNamesakes(playbooks)
  const hosts: string[] = []
  const surveyors: Inspection['surveyors'] = []
  const doctor = request.doctor ?? names.length === 0
  if (doctor) {
    const inventory = loadInventory(settings.inventory)
    const nodes = [...checksByHost({ inventory, settings }).keys()]
    hosts.push(...nodes)
    surveyors.push((look) => surveyHealth(inventory, look))
    surveyors.push((look) => surveyBaselines(inventory, nodes, look))
  }
  for (const playbook of playbooks) {
    const inventory = loadInventory(settings.inventory, { playbookDir: dirname(playbook.path) })
    const targets = validate({ playbook, inventory, settings, operator })
    if (targets.length === 0) {
      throw new NodemendError('no-hosts', `No play of ${playbook.name} has a host, so there is nothing to check.`, {
        hint: 'Compare its `hosts` with the inventory and --limit.',
      })
    }
    hosts.push(...targets)
    surveyors.push((look) => surveyPlaybook({ playbook, inventory, hosts: targets }, look))
  }
  return { watch: watchOf(settings, { name, playbooks, doctor }), hosts: [...new Set(hosts)], surveyors }
}

/** The history tells playbooks apart by name. */
function refuseNamesakes(playbooks: Playbook[]): void {
  const twin = playbooks.find(({ name }, index) => playbooks.findIndex((other) => other.name === name) < index)
  if (!twin) return
  throw new NodemendError('usage', `Two of the playbooks are named ${twin.name}.`, {
    hint: 'Check each with a command of its own.',
  })
}
