import { clusterSeenBy, defineCheck, registered } from '#controller/doctor/check.ts'
import type { ClusterFacts, Draft, NodeFacts } from '#controller/doctor/check.ts'
import { shellQuote } from '#lib/data.ts'
import type { Facts } from '#protocol/health.ts'
import { runOfHolder } from '#protocol/lock-holder.ts'
import { isSafeRunId } from '#protocol/run-id.ts'
import { CORDON_MARK, KEPT_MARK } from '#protocol/temporary.ts'

export default defineCheck({
  id: 'left-behind',
  finds:
    "what a stopped or killed run has left: a cordon, the cluster's lock, temporary changes, a second address, and a process that holds a host's lock. Also a node that stays cordoned since it failed verification",
  after: ['webhook'],
  explains: [
    {
      sample: '0/3 nodes are available: 1 node(s) were unschedulable',
      pattern:
        /were unschedulable|SchedulingDisabled|holds the cluster's lock|has held this host|waiting for the last task of run/i,
      cause: 'a run that was stopped or killed has left a cordon or a lock',
    },
  ],
  needs: ['leftovers', 'cluster'],
  onAnyHost: true,
  evaluate: (node, facts) => [
    ...hostLock(node, facts),
    ...temporaryChanges(node, facts),
    ...extraAddress(node, facts),
    ...cordons(node, facts),
    ...clusterLock(node, facts),
  ],
})

function hostLock({ leftovers }: NodeFacts, facts: ClusterFacts): Draft[] {
  const lock = leftovers?.lock
  if (!lock || isAlive(lock.run, facts)) return []
  const processes = lock.processes.map(({ pid, isAgent, program = 'a command' }) =>
    isAgent ? `process ${pid} is its agent, whose controller has gone` : `process ${pid} (${program}) still runs`,
  )
  return [
    {
      subject: `host lock ${lock.run}`,
      severity: 'warning',
      message: `Run ${lock.run} has stopped, and still holds the host's lock`,
      evidence: [`${lock.operator} took it for ${lock.playbook} at ${lock.since}`, ...processes],
      symptoms: ['other runs wait for this host'],
      ...abort(lock.run),
    },
  ]
}

function temporaryChanges({ leftovers }: NodeFacts, facts: ClusterFacts): Draft[] {
  return (leftovers?.temporary ?? [])
    .filter(({ run, changes }) => changes.length > 0 && !isAlive(run, facts))
    .map(({ run, changes }) => ({
      subject: `temporary ${run}`,
      severity: 'warning',
      message: `Run ${run} has stopped without undoing its temporary changes`,
      evidence: changes,
      ...abort(run),
    }))
}

function extraAddress({ leftovers }: NodeFacts, facts: ClusterFacts): Draft[] {
  if (!leftovers?.extraAddress || (leftovers.lock && isAlive(leftovers.lock.run, facts))) return []
  return [
    {
      subject: 'extra address',
      severity: 'warning',
      message: 'A change of address has stopped halfway',
      evidence: [
        `nodemend-address.service adds ${leftovers.extraAddress} at each boot, and no network manager knows of it`,
      ],
      advice: 'Run change-node-ip again with `-e set_address=true` to finish it, or roll that run back.',
    },
  ]
}

/** Each is told on its own host if that was examined. */
function cordons(node: NodeFacts, facts: ClusterFacts): Draft[] {
  const unexamined = (clusterSeenBy(node, facts)?.nodes ?? []).filter(
    ({ name }) => !facts.nodes.some((each) => each.name === name),
  )
  const own = facts.nodes.includes(node) ? registered(node, facts) : undefined
  return [...(own ? [own] : []), ...unexamined].flatMap(({ name, cordon }): Draft | [] => {
    if (!cordon || (!cordon.onPurpose && isAlive(cordon.run, facts))) return []
    const draft = { subject: `cordon ${name}`, severity: 'warning' as const, symptoms: ['no new pod is placed there'] }
    if (cordon.onPurpose) {
      return {
        ...draft,
        message: `Run ${cordon.run} left the Node ${name} cordoned, because it failed verification`,
        evidence: [`it has the annotation ${KEPT_MARK}`],
        advice: `Once the node is healthy, lift the cordon with\n\`kubectl uncordon ${shellQuote(name)}\`.`,
      }
    }
    return {
      ...draft,
      message: `Run ${cordon.run} has stopped, and left the Node ${name} cordoned`,
      evidence: [`it has the annotation ${CORDON_MARK}`],
      ...abort(cordon.run),
    }
  })
}

/** Whoever renews it holds the lock of a control plane too. */
function clusterLock(node: NodeFacts, facts: ClusterFacts): Draft[] {
  const isRenewed = facts.planes.some(({ leftovers }) => leftovers?.lock && isAlive(leftovers.lock.run, facts))
  return (isRenewed ? [] : (clusterSeenBy(node, facts)?.locks ?? [])).flatMap(
    ({ place, holder, expires }): Draft | [] => {
      const run = runOfHolder(holder)
      const alive = run === undefined ? undefined : facts.runs.isAlive(run)
      if (alive ?? expires > node.now) return []
      return {
        subject: place,
        severity: 'warning',
        message: "A run has stopped without releasing the cluster's lock",
        evidence: [`${place} names ${holder}, which no longer renews it`],
        symptoms: ['the next run waits until the lock has expired'],
        ...abort(run),
      }
    },
  )
}

/** A run that was started elsewhere lives while an agent of it still has its controller. */
function isAlive(run: string, { runs, hosts }: ClusterFacts): boolean {
  const isServed = (lock: Facts['leftovers']['lock']) =>
    lock?.run === run && !lock.leaving && lock.processes.some(({ isAgent }) => isAgent)
  return runs.isAlive(run) ?? hosts.some(({ leftovers }) => isServed(leftovers?.lock))
}

function abort(run: string | undefined): Pick<Draft, 'advice' | 'command'> {
  if (run === undefined || !isSafeRunId(run))
    return {
      advice:
        'Where the run was started, find it with `nodemend runs`. Then\n`nodemend abort RUN` undoes what it has left.',
    }
  return { advice: 'The command below undoes what the run has left.', command: ['abort', run] }
}
