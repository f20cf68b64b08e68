import { badUsage, NodemendError } from '#lib/errors.ts'
import { checksByHost } from '../doctor/index.ts'
import type { AnsibleConfig } from '../inventory/config.ts'
import { loadInventory, loadInventoryFor } from '../inventory/index.ts'
import type { RunSettings, UserIO } from '../model/options.ts'
import { loadPlaybook } from '../playbook/index.ts'
import type { Playbook } from '../playbook/model.ts'
import { validate } from '../run/playbook.ts'
import { scanBaselines } from './baseline.ts'
import type { DriftCheck } from './check.ts'
import { scanHealth } from './doctor.ts'
import { scanPlaybook } from './playbooks.ts'
import { profileFor } from './store.ts'

interface Request {
  names: string[]
  name?: string
  /** Doctor's checks and the baselines, beside the playbooks. */
  doctor?: boolean
  settings: RunSettings
  config: AnsibleConfig
  io: UserIO
  /** The flags for the commands of doctor's findings. */
  repeated?: string[]
}

/** What a drift command is to look at. Invalid input throws here, before any host is contacted. */
export async function loadSubjects(request: Request): Promise<Pick<DriftCheck, 'watch' | 'hosts' | 'scanners'>> {
  const { names, name, settings, config, io } = request
  const playbooks = names.map((each) => loadPlaybook(each, { ...config, extraVars: settings.extraVars }))
  refuseNamesakes(playbooks)
  const hosts: string[] = []
  const scanners: DriftCheck['scanners'] = []
  const doctor = request.doctor ?? names.length === 0
  if (doctor) {
    const inventory = loadInventory(settings.inventory)
    const nodes = [...(await checksByHost({ inventory, settings })).keys()]
    hosts.push(...nodes)
    scanners.push((context) => scanHealth(inventory, context, request.repeated))
    scanners.push((context) => scanBaselines(inventory, nodes, context))
  }
  for (const playbook of playbooks) {
    const inventory = loadInventoryFor(playbook, settings.inventory)
    const targets = validate({ playbook, inventory, settings, io })
    if (targets.length === 0) {
      throw new NodemendError('no-hosts', `No play of ${playbook.name} has a host, so there is nothing to check.`, {
        hint: 'Compare its `hosts` with the inventory and --limit.',
      })
    }
    hosts.push(...targets)
    scanners.push((context) => scanPlaybook({ playbook, inventory, hosts: targets }, context))
  }
  return { watch: profileFor(settings, { name, playbooks, doctor }), hosts: [...new Set(hosts)], scanners }
}

/** The history tells playbooks apart by name. */
function refuseNamesakes(playbooks: Playbook[]): void {
  const twin = playbooks.find(({ name }, index) => playbooks.findIndex((other) => other.name === name) < index)
  if (!twin) return
  throw badUsage(`Two of the playbooks are named ${twin.name}.`, 'Check each with a command of its own.')
}
