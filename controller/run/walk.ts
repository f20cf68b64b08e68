import { isSelected } from '../playbook/index.ts'
import type { Block, Include, Node, Task } from '../playbook/model.ts'
import { openHoldings } from './holdings.ts'
import { planInclude } from './includes.ts'
import { nameOf } from './keywords.ts'
import { runMeta } from './meta.ts'
import { payDebts } from './notifications.ts'
import { previewTasks } from './preview-tasks.ts'
import { isStopping, isWell, type Frame, type HostState, type Try } from './state.ts'
import { runTask } from './tasks.ts'
import { taskScope } from './variables.ts'

/** Takes the hosts through the nodes in step with one another. */
export async function runNodes(nodes: Node[], given: HostState[], frame: Frame): Promise<void> {
  const { batch } = frame
  for (const node of nodes) {
    const hosts = given.filter((host) => isWell(host) && !batch.ended.has(host))
    if (hosts.length === 0 || isStopping(batch.run)) return
    if (node.type === 'block') await runBlock(node, hosts, frame)
    else if (!isWanted(node, hosts[0]!, frame)) continue
    else if (node.type === 'include') await runInclude(node, hosts, frame)
    else if (node.spec.name === 'meta') await runMeta(node, hosts, frame, flushHandlers)
    else await runTask(node, hosts, frame)
  }
}

/** Runs the notified handlers in the order in which they are defined, and then those that they notify. */
export async function flushHandlers(hosts: HostState[], frame: Frame): Promise<void> {
  const { handlers, notified, run } = frame.batch
  const done = new Map(hosts.map((host) => [host, new Set<Node>()]))
  for (let busy = notified.size > 0; busy;) {
    busy = false
    for (const handler of handlers) {
      const due = hosts.filter(
        (host) => isWell(host) && !done.get(host)!.has(handler) && notified.get(host)?.delete(handler),
      )
      for (const host of due) done.get(host)!.add(handler)
      busy ||= due.length > 0
      await runNodes([handler], due, { ...frame, vars: [], roles: [], inHandler: true })
    }
  }
  if (!isStopping(run)) await payDebts(frame.batch, hosts.filter(isWell))
}

/** Lets hosts that have failed do some more, and leaves them failed. */
export async function despiteFailure(hosts: HostState[], work: () => Promise<void>): Promise<void> {
  const failed = hosts.filter((host) => host.failed)
  for (const host of failed) host.failed = false
  await work()
  for (const host of failed) host.failed = true
}

async function runBlock(block: Block, given: HostState[], outer: Frame): Promise<void> {
  const { batch } = outer
  const { once } = block
  const hosts = once === undefined ? given : given.filter((host) => !batch.rolesDone.get(host)?.has(once))
  const own = block.written ? openHoldings(batch.run, block.place, hosts) : undefined
  const frame = {
    ...outer,
    holdings: own?.holdings ?? outer.holdings,
    roles: once ? [...outer.roles, once] : outer.roles,
  }
  const failingAlready = new Set(hosts.filter((host) => host.afterFailure))
  try {
    const tries: Try[] = []
    const guarded = { ...frame, rescuable: true, tries: [...(frame.tries ?? []), tries] }
    await runNodes(block.block, hosts, block.rescue.length > 0 ? guarded : frame)
    await own?.release()
    const failed =
      block.rescue.length > 0 && !batch.halted && !isStopping(batch.run) ? hosts.filter((host) => host.failed) : []
    for (const host of failed) host.failed = false
    await runNodes(block.rescue, failed, { ...frame, rescued: tries })
    for (const host of failed) if (!host.failed && !failingAlready.has(host)) host.afterFailure = undefined
    await despiteFailure(hosts, () => runNodes(block.always, hosts, frame))
  } finally {
    await own?.release()
  }
}

async function runInclude(include: Include, hosts: HostState[], frame: Frame): Promise<void> {
  for (const { nodes, vars, hosts: takers } of planInclude(include, hosts, frame)) {
    const inner = { ...frame, vars: [...frame.vars, vars] }
    if (!include.isPreview) await runNodes(nodes, takers, inner)
    else
      await previewTasks(include, takers, inner, (copies, own) =>
        runNodes(nodes, copies, own).then(() => flushHandlers(copies, own)),
      )
  }
}

function isWanted(node: Task | Include, host: HostState, frame: Frame): boolean {
  const { run, play } = frame.batch
  if (frame.inHandler) return true
  if (run.startAt !== undefined && !play.sections[0]?.includes(node)) {
    if (![node.name, nameOf(node, () => taskScope(frame, host.name, node))].includes(run.startAt)) return false
    run.startAt = undefined
  }
  // No choice of tags gets around the question.
  if (node.type === 'task' && node.spec.name === 'confirm') return true
  return isSelected(node.keywords.tags, run.settings.tags, run.settings.skipTags)
}
