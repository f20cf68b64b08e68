import { metaSpec } from '../../protocol/modules/control.ts'
import { parseArgs } from '../../protocol/modules/spec.ts'
import type { Dict } from '../../protocol/data.ts'
import type { Task } from '../playbook/model.ts'
import { render } from '../template/index.ts'
import { falseCondition } from './keywords.ts'
import { routeTo } from './route.ts'
import type { Frame, HostState } from './state.ts'
import { announce, conclude, haltIfNeeded } from './tasks.ts'
import { taskScope } from './variables.ts'
import { failure } from './verdict.ts'

type Flush = (hosts: HostState[], frame: Frame) => Promise<void>

/** `meta` steers the run itself. As in Ansible it has no result and is not counted. */
export async function runMeta(task: Task, hosts: HostState[], frame: Frame, flushHandlers: Flush): Promise<void> {
  const { batch } = frame
  const scopeOf = (host: HostState) => taskScope(frame, host.name, task)
  const { action } = parseArgs(metaSpec, render(task.args, scopeOf(hosts[0]!)) as Dict)
  const forAll = ['end_play', 'end_batch', 'clear_host_errors'].includes(action)
  const chosen = (forAll ? hosts.slice(0, 1) : hosts).filter((host) => {
    try {
      return !falseCondition(task.keywords, scopeOf(host))
    } catch (error) {
      const name = announce(task, [host], frame)
      conclude(failure(error, task), { frame, task, name, order: 0, audience: [] }, host, Date.now())
      return false
    }
  })
  haltIfNeeded(task, hosts, frame)
  if (chosen.length === 0) return

  if (action === 'flush_handlers') return flushHandlers(chosen, frame)
  batch.endPlay ||= action === 'end_play'
  if (action === 'clear_host_errors') for (const host of batch.playHosts) batch.forgiven.add(host)
  for (const host of forAll ? batch.hosts : chosen) {
    if (action.startsWith('end_')) batch.ended.add(host)
    else if (action === 'clear_facts') host.gathered = {}
    else if (action === 'reset_connection') routeTo(host.name, frame, task, scopeOf(host), true).link.disconnect()
  }
}
