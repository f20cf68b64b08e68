import type { Dict } from '#lib/data.ts'
import { parseArgs } from '#protocol/spec.ts'
import { invalid } from '../../playbook/fields.ts'
import { meta as metaSpec } from '../../playbook/meta-spec.ts'
import type { Task } from '../../playbook/model.ts'
import { render } from '../../template/index.ts'
import { failure } from '../executor/host-result.ts'
import { falseCondition } from '../executor/keywords.ts'
import { isPreview } from '../executor/not-run.ts'
import { routeTo } from '../executor/route.ts'
import type { Batch, BlockContext, HostState, Run } from '../executor/state.ts'
import { taskScope } from '../executor/variables.ts'
import { announce, haltIfNeeded, recordResult } from './tasks.ts'

type Flush = (hosts: HostState[], block: BlockContext) => Promise<void>

/** `meta` steers the run itself. As in Ansible it has no result and is not counted. */
export async function runMeta(
  task: Task,
  hosts: HostState[],
  block: BlockContext,
  flushHandlers: Flush,
): Promise<void> {
  const { batch } = block
  const scopeOf = (host: HostState) => taskScope(block, host.name, task)
  const { action } = parseArgs(metaSpec, render(task.args, scopeOf(hosts[0]!)) as Dict)
  const forAll = ['end_play', 'end_batch', 'clear_host_errors', 'clear_facts', 'refresh_inventory'].includes(action)
  const chosen = (forAll ? hosts.slice(0, 1) : hosts).filter((host) => {
    try {
      return !falseCondition(task.keywords, scopeOf(host))
    } catch (error) {
      const name = announce(task, [host], block)
      recordResult(failure(error, task), { block, task, name, order: 0, host, otherHosts: [] }, Date.now())
      return false
    }
  })
  haltIfNeeded(task, hosts, block)
  if (chosen.length === 0) return

  if (action === 'flush_handlers') return flushHandlers(chosen, block)
  if (action === 'refresh_inventory') return refreshInventory(batch)
  if (action === 'clear_facts') return batch.hosts.forEach((host) => clearFacts(host, batch.run))
  if (action === 'end_role') return endRole(task, chosen, block)
  batch.endPlay ||= action === 'end_play'
  if (action === 'clear_host_errors') for (const host of batch.playHosts) batch.errorsCleared.add(host)
  for (const host of forAll ? batch.hosts : chosen) {
    if (action.startsWith('end_')) batch.ended.add(host)
    else if (action === 'reset_connection') routeTo(host.name, block, task, scopeOf(host), true).client.disconnect()
  }
}

/** New hosts join from the next play on. */
function refreshInventory({ run, hosts, ended }: Batch): void {
  run.inventory.refresh()
  for (const host of hosts) if (!run.inventory.hasHost(host.name)) ended.add(host)
}

function clearFacts(host: HostState, run: Run): void {
  Object.assign(host, { gathered: {}, hasFacts: false })
  if (!isPreview(run)) run.facts.forget(host.name)
}

function endRole({ place }: Task, hosts: HostState[], { inRole, inHandler }: BlockContext): void {
  if (!inRole || inHandler) throw invalid("`end_role` belongs among a role's tasks", place, 'Use `end_host` elsewhere.')
  for (const host of hosts) inRole.ended.add(host)
}
