import { isSelected } from '../../playbook/index.ts'
import { meta } from '../../playbook/meta-spec.ts'
import type { Block, Include, PlayItem, Task } from '../../playbook/model.ts'
import { hasTemplate, render, toText } from '../../template/index.ts'
import { openCleanups } from '../executor/block-cleanup.ts'
import { leniently, renderedNames } from '../executor/keywords.ts'
import { clearHandlers } from '../executor/notifications.ts'
import { playDefaultsOf } from '../executor/play-defaults.ts'
import { isActive, isGathering, isStopping, type BlockContext, type HostState, type Try } from '../executor/state.ts'
import { taskScope } from '../executor/variables.ts'
import { planInclude } from './includes.ts'
import { runMeta } from './meta.ts'
import { previewTasks } from './preview-tasks.ts'
import { runTask } from './tasks.ts'

/** Takes the hosts through the nodes in step with one another. */
export async function runNodes(nodes: PlayItem[], given: HostState[], block: BlockContext): Promise<void> {
  const { batch } = block
  for (const node of nodes) {
    const hosts = given.filter((host) => isActive(host) && !batch.ended.has(host) && !block.inRole?.ended.has(host))
    if (hosts.length === 0 || isStopping(batch.run)) return
    if (node.type === 'block') await runBlock(node, hosts, block)
    else if (!isWanted(node, hosts[0]!, block)) continue
    else if (node.type === 'include') await runInclude(node, hosts, block)
    else if (node.spec === meta) await runMeta(node, hosts, block, flushHandlers)
    else if (isGathering(node, batch.play)) await gatherFacts(node, hosts, block)
    else await runTask(node, hosts, block)
  }
}

async function gatherFacts(task: Task, given: HostState[], block: BlockContext): Promise<void> {
  const { run, play } = block.batch
  const { gathering } = playDefaultsOf(run, play)
  const hosts = gathering === 'smart' ? given.filter(({ hasFacts }) => !hasFacts) : given
  if (hosts.length > 0 && (gathering !== 'explicit' || play.asksForFacts)) await runTask(task, hosts, block)
}

/** Runs the notified handlers in the order in which they are defined, and then those that they notify. */
export async function flushHandlers(hosts: HostState[], block: BlockContext): Promise<void> {
  const { handlers, notified, run } = block.batch
  const done = new Map(hosts.map((host) => [host, new Set<PlayItem>()]))
  for (let busy = notified.size > 0; busy;) {
    busy = false
    for (const handler of handlers) {
      const due = hosts.filter(
        (host) => isActive(host) && !done.get(host)!.has(handler) && notified.get(host)?.delete(handler),
      )
      for (const host of due) done.get(host)!.add(handler)
      busy ||= due.length > 0
      await runNodes([handler], due, { ...block, vars: [], roles: [], inRole: undefined, inHandler: true })
    }
  }
  if (!isStopping(run)) await clearHandlers(block.batch, hosts.filter(isActive))
}

/** Lets hosts that have failed do some more, and leaves them failed. */
export async function despiteFailure(hosts: HostState[], work: () => Promise<void>): Promise<void> {
  const failed = hosts.filter((host) => host.failed)
  for (const host of failed) host.failed = false
  await work()
  for (const host of failed) host.failed = true
}

async function runBlock(node: Block, given: HostState[], outer: BlockContext): Promise<void> {
  const { batch } = outer
  const { once } = node
  const hosts = once === undefined ? given : given.filter((host) => !batch.rolesDone.get(host)?.has(once))
  const own = node.written ? openCleanups(batch.run, node.place, hosts) : undefined
  const role = node.keywords.roles.at(-1)
  const block = {
    ...outer,
    inRole: role && role !== outer.inRole?.role ? { role, ended: new Set<HostState>() } : outer.inRole,
    cleanupOf: own?.cleanupOf ?? outer.cleanupOf,
    roles: once ? [...outer.roles, once] : outer.roles,
  }
  const failingAlready = new Set(hosts.filter((host) => host.afterFailure))
  try {
    const tries: Try[] = []
    const guarded = { ...block, rescuable: true, tries: [...(block.tries ?? []), tries] }
    await runNodes(node.block, hosts, node.rescue.length > 0 ? guarded : block)
    await own?.release()
    const failed =
      node.rescue.length > 0 && !batch.halted && !isStopping(batch.run) ? hosts.filter((host) => host.failed) : []
    for (const host of failed) host.failed = false
    await runNodes(node.rescue, failed, { ...block, rescued: tries })
    for (const host of failed) if (!host.failed && !failingAlready.has(host)) host.afterFailure = undefined
    await despiteFailure(hosts, () => runNodes(node.always, hosts, block))
  } finally {
    await own?.release()
  }
}

async function runInclude(include: Include, hosts: HostState[], block: BlockContext): Promise<void> {
  const inclusions = planInclude(include, hosts, block)
  const roles = inclusions.flatMap(({ nodes }) => nodes.at(-1)?.keywords.roles[include.keywords.roles.length] ?? [])
  block.batch.includedRoles.push(...roles)
  for (const { nodes, vars, hosts: takers } of inclusions) {
    const inner = { ...block, vars: [...block.vars, vars] }
    if (!include.isPreview) await runNodes(nodes, takers, inner)
    else
      await previewTasks(include, takers, inner, (copies, own) =>
        runNodes(nodes, copies, own).then(() => flushHandlers(copies, own)),
      )
  }
}

function isWanted(node: Task | Include, host: HostState, block: BlockContext): boolean {
  const { run, play } = block.batch
  if (block.inHandler) return true
  if (run.startAt !== undefined && !play.sections[0]?.includes(node)) {
    if (![node.name, ...renderedNames(node, () => taskScope(block, host.name, node))].includes(run.startAt))
      return false
    run.startAt = undefined
  }
  if (node.type === 'task' && node.spec.confirms) return true
  const rendered = (tag: string) => [leniently(() => render(tag, taskScope(block, host.name, node))) ?? tag].flat()
  const tags = node.keywords.tags.flatMap((tag) => (hasTemplate(tag) ? rendered(tag).map(toText) : tag))
  return isSelected(tags, run.settings.tags, run.settings.skipTags)
}
