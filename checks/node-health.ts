// The step `node_health`. Each fact is read on its own, so that one that fails costs no other.
import { setImmediate } from 'node:timers/promises'
import type { Host, Planner } from '#agent/api/plan.ts'
import { answered } from '#agent/clients/kube-api.ts'
import { findVips } from '#agent/kubeadm/balancers.ts'
import { nodeName } from '#agent/kubeadm/kubelet.ts'
import { findEtcd } from '#agent/kubeadm/local-etcd.ts'
import { readRoles } from '#agent/kubeadm/topology.ts'
import { watchingRestarts } from '#agent/kubeadm/watched-restarts.ts'
import { isError, messageWithPlace } from '#lib/errors.ts'
import { within } from '#lib/stopping.ts'
import type { FactName, NodeHealth } from '#protocol/health.ts'
import type { nodeHealth } from '#protocol/reads.ts'
import { askingOnce } from './asking-once.ts'
import { openFactContext, type Collector, type FactContext } from './collector.ts'

const FACT_SECONDS = 7

export function healthPlanner(collectors: Record<FactName, Collector>): Planner<typeof nodeHealth> {
  return async ({ facts, targets }, given) => {
    const host = askingOnce(watchingRestarts(given))
    const roles = readRoles(host)
    const role = mainRole(host, roles)
    const hasEtcdPod = findEtcd(host)?.runs === 'static-pod'
    const applies = (fact: FactName) =>
      collectors[fact].on.some((kind) => kind === role || (kind === 'etcd-pod' && hasEtcdPod))
    const health: NodeHealth = { name: nodeName(host), role, roles, now: 0, missing: {}, failed: [], notLive: [] }
    const context = openFactContext(host, targets)
    const read = async (fact: FactName) => {
      try {
        Object.assign(health, { [fact]: await within(FACT_SECONDS, collectors[fact].read(context)) })
      } catch (error) {
        health.missing[fact] = whyMissing(error)
        if (isError(error, 'not-live')) health.notLive!.push(fact)
        else if (!(await isOutOfReach(collectors[fact], error, context))) health.failed!.push(fact)
      }
    }
    const readings: Promise<void>[] = []
    for (const fact of facts.filter(applies)) {
      readings.push(read(fact))
      // Lets the answers to earlier collectors in, since those wait against a clock.
      await setImmediate()
    }
    await Promise.all(readings)
    return { result: { ...health, now: Date.now() } }
  }
}

/** The report groups the checks by this, so one reason has one wording. */
function whyMissing(error: unknown): string {
  if (isError(error, 'not-live')) return 'it needs a running host, and nodemend_root is set'
  return answered(403)(error) ? 'the API forbids admin.conf to read what it needs' : messageWithPlace(error)
}

function mainRole(host: Host, roles: NodeHealth['roles']): NodeHealth['role'] {
  return roles.includes('worker') ? 'worker' : (roles[0] ?? (findVips(host).length > 0 ? 'balancer' : 'none'))
}

/** What is down or refuses cannot be read, and other checks report it. Any other error is a failure of the reading. */
async function isOutOfReach({ fromApi }: Collector, error: unknown, { apiProbe }: FactContext): Promise<boolean> {
  if (isError(error, 'api-error')) return true
  return Boolean(fromApi) && isError(error, 'api-unreachable', 'timeout') && (await apiProbe()).health !== true
}
