import { meta } from '../../playbook/meta-spec.ts'
import type { Block, Include, PlayItem, Task } from '../../playbook/model.ts'
import { openCleanups } from '../executor/block-cleanup.ts'
import { clearHandlers } from '../executor/notifications.ts'
import { playDefaultsOf } from '../executor/play-defaults.ts'
import { isActive, isGathering, isStopping, type BlockContext, type HostState, type Try } from '../executor/state.ts'
import { followedBy } from './coming.ts'
import { planInclude } from './includes.ts'
import { runMeta } from './meta.ts'
import { previewTasks } from './preview-tasks.ts'
import { isWanted } from './selection.ts'
import { runTask } from './tasks.ts'

/** Takes the hosts through the nodes in step with one another. */
export async function runNodes(nodes: PlayItem[], given: HostState[], outer: BlockContext): Promise<void> {
  const { batch } = outer
  for (const [index, node] of nodes.entries()) {
    const block = followedBy(outer, nodes, index + 1)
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
      const own = { vars: [], roles: [], inRole: undefined, inHandler: true, coming: undefined }
      await runNodes([handler], due, { ...block, ...own })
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
    const first = followedBy(block, node.always)
    const guarded = { ...first, rescuable: true, tries: [...(block.tries ?? []), tries] }
    await runNodes(node.block, hosts, node.rescue.length > 0 ? guarded : first)
    await own?.release()
    const failed =
      node.rescue.length > 0 && !batch.halted && !isStopping(batch.run) ? hosts.filter((host) => host.failed) : []
    for (const host of failed) host.failed = false
    await runNodes(node.rescue, failed, { ...first, rescued: tries })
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
    // In a loop, another round may come next.
    const inner = { ...block, vars: [...block.vars, vars], coming: include.loop ? undefined : block.coming }
    if (!include.isPreview) await runNodes(nodes, takers, inner)
    else
      await previewTasks(include, takers, inner, (copies, own) =>
        runNodes(nodes, copies, own).then(() => flushHandlers(copies, own)),
      )
  }
}
