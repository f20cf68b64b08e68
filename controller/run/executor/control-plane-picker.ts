import { once } from '#lib/data.ts'
import { isError, messageOf, NodemendError } from '#lib/errors.ts'
import { inParallel } from '#lib/parallel.ts'
import type { TaskReply } from '#protocol/messages.ts'
import type { Route } from './route.ts'
import type { Run } from './state.ts'

/** Only says where to look first. What a host is decides. */
const LIKELY_GROUP = /control|master/i
const SLOW_MS = 500

/**
 * Runs a cluster module on a control plane whose API answers, inside --limit or not. One other than the task's own
 * host is preferred, since that one may be about to go down.
 */
export async function callCluster(
  run: Run,
  taskHost: string,
  check: boolean,
  routeTo: (host: string) => Route,
  call: (route: Route) => Promise<TaskReply>,
): Promise<TaskReply> {
  const { failureCount } = run.controlPlanes
  const faults: string[] = []
  const tried = new Set<string>()
  // A run that only previews repairs nothing, so an API that was down still is.
  const staysDown = check && (run.settings.check || run.preview !== undefined)
  const ask = async (host: string) =>
    staysDown && failureCount.get(host)! > 0 ? down('it did not answer earlier') : call(routeTo(host)).catch(lost)
  const likely = run.inventory
    .groupNames()
    .filter((group) => LIKELY_GROUP.test(group))
    .flatMap((group) => run.inventory.hostsOf(group))
  for (const candidates of [() => likely, () => [taskHost, ...run.inventory.hostNames]]) {
    await findControlPlanes(run, candidates(), routeTo, faults)
    const rank = (host: string) => failureCount.get(host)! * 2 + Number(host === taskHost)
    const hosts = [...failureCount.keys()].filter((name) => !tried.has(name)).sort((a, b) => rank(a) - rank(b))
    const replies = check ? askOverlapping(hosts, ask) : undefined
    for (const [index, host] of hosts.entries()) {
      tried.add(host)
      const reply = await (replies?.(index) ?? ask(host))
      if (reply.error?.code !== 'api-unreachable') {
        failureCount.set(host, 0)
        return reply
      }
      failureCount.set(host, failureCount.get(host)! + 1)
      faults.push(`${host}: ${reply.error.message}`)
    }
    if (failureCount.size > 0) break
  }
  run.io.interrupt.throwIfAborted()
  if (faults.length === 0)
    return down('no host of the inventory is a control plane', 'Add one; --limit still keeps tasks off it.')
  return down(`no API server answered (${faults.join('; ')})`, 'Repair a control plane first.')
}

/** A preview only reads, so once the first is slow or has failed, it asks all the others at once. */
function askOverlapping(hosts: string[], ask: (host: string) => Promise<TaskReply>) {
  const askOthers = once(() => {
    const replies = hosts.slice(1).map(ask)
    // Nobody waits for them if an earlier one answers after all.
    void Promise.allSettled(replies)
    return replies
  })
  return (index: number) => {
    if (index > 0) return askOthers()[index - 1]!
    const timer = setTimeout(askOthers, SLOW_MS)
    return ask(hosts[0]!).finally(() => clearTimeout(timer))
  }
}

async function findControlPlanes(
  run: Run,
  candidates: string[],
  routeTo: (host: string) => Route,
  faults: string[],
): Promise<void> {
  const { failureCount, probed } = run.controlPlanes
  const unknown = [...new Set(candidates)].filter((host) => !probed.has(host) && !run.hosts.get(host)?.unreachable)
  const found = new Set<string>()
  const missed: string[] = []
  await inParallel(unknown, run.settings.forks, async (host) => {
    try {
      if ((await routeTo(host).client.info()).controlPlane) found.add(host)
    } catch (error) {
      if (!(error instanceof NodemendError)) throw error
      missed.push(host)
      faults.push(`${host}: ${messageOf(error)}`)
    }
  })
  for (const host of unknown) if (found.has(host) && !failureCount.has(host)) failureCount.set(host, 0)
  // A host that did not answer is asked again only while there is no other.
  for (const host of unknown) if (failureCount.size > 0 || !missed.includes(host)) probed.add(host)
}

function lost(error: unknown): TaskReply {
  if (isError(error, 'unreachable', 'host-key', 'authentication')) return down(error.message)
  throw error
}

function down(message: string, hint?: string): TaskReply {
  return { result: { changed: false }, changes: [], error: { code: 'api-unreachable', message, hint } }
}
