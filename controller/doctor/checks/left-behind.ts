import type { Holdings } from '../../../protocol/health.ts'
import { shellQuote } from '../../../protocol/data.ts'
import { runOfHolder } from '../../../protocol/lock-holder.ts'
import { CORDON_MARK, KEPT_MARK } from '../../../protocol/temporary.ts'
import { clusterSeenBy, registered, type Check, type Draft, type Examined, type Survey } from '../check.ts'
import { isRunId } from '../own-runs.ts'

export const leftBehind: Check = {
  finds:
    "what a stopped or killed run has left: a cordon, the cluster's lock, temporary changes, and a process that holds a host's lock. Also a node that stays cordoned since it failed verification",
  repairs: [],
  needs: ['holdings', 'cluster'],
  onAnyHost: true,
  judge: (node, survey) => [
    ...hostLock(node, survey),
    ...temporaryChanges(node, survey),
    ...cordons(node, survey),
    ...clusterLock(node, survey),
  ],
}

function hostLock({ holdings }: Examined, survey: Survey): Draft[] {
  const lock = holdings?.lock
  if (!lock || isAlive(lock.run, survey)) return []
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

function temporaryChanges({ holdings }: Examined, survey: Survey): Draft[] {
  return (holdings?.temporary ?? [])
    .filter(({ run, changes }) => changes.length > 0 && !isAlive(run, survey))
    .map(({ run, changes }) => ({
      subject: `temporary ${run}`,
      severity: 'warning',
      message: `Run ${run} has stopped without undoing its temporary changes`,
      evidence: changes,
      ...abort(run),
    }))
}

/** Each is told on its own host if that was examined. */
function cordons(node: Examined, survey: Survey): Draft[] {
  const unexamined = (clusterSeenBy(node, survey)?.nodes ?? []).filter(
    ({ name }) => !survey.nodes.some((each) => each.name === name),
  )
  const own = survey.nodes.includes(node) ? registered(node, survey) : undefined
  return [...(own ? [own] : []), ...unexamined].flatMap(({ name, cordon }): Draft | [] => {
    if (!cordon || (!cordon.onPurpose && isAlive(cordon.run, survey))) return []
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
function clusterLock(node: Examined, survey: Survey): Draft[] {
  const isRenewed = survey.planes.some(({ holdings }) => holdings?.lock && isAlive(holdings.lock.run, survey))
  return (isRenewed ? [] : (clusterSeenBy(node, survey)?.locks ?? [])).flatMap(
    ({ place, holder, expires }): Draft | [] => {
      const run = runOfHolder(holder)
      const alive = run === undefined ? undefined : survey.runs.isAlive(run)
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
function isAlive(run: string, { runs, hosts }: Survey): boolean {
  const isServed = (lock: Holdings['lock']) =>
    lock?.run === run && !lock.leaving && lock.processes.some(({ isAgent }) => isAgent)
  return runs.isAlive(run) ?? hosts.some(({ holdings }) => isServed(holdings?.lock))
}

function abort(run: string | undefined): Pick<Draft, 'advice' | 'command'> {
  if (run === undefined || !isRunId(run))
    return {
      advice:
        'Where the run was started, find it with `nodemend runs`. Then\n`nodemend abort RUN` undoes what it has left.',
    }
  return { advice: 'The command below undoes what the run has left.', command: ['abort', run] }
}
