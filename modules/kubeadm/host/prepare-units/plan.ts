import type { Change, Host, Planner } from '#agent/api/plan.ts'
import { LOCAL_UNITS } from '#agent/kubeadm/boot-config.ts'
import { readLimits } from '#agent/kubeadm/limits.ts'
import { isBare, nodeServices, readUnits } from '#agent/kubeadm/node-units.ts'
import { serviceRuns } from '#agent/kubeadm/running-service.ts'
import { LIMITS, nearnessOf } from '#protocol/shortage.ts'
import { emptyPlan } from '../../plans.ts'
import type * as specs from './spec.ts'

const START_SECONDS = 45

export const prepareUnits: Planner<typeof specs.prepareUnits> = async ({ wait_for_kubelet }, host) => {
  const names = nodeServices(host)
  const [units, limits] = await Promise.all([readUnits(host, names), readLimits(host)])
  const cramped = limits.flatMap((limit) =>
    limit.setting === LIMITS.unitTasks && nearnessOf(limit) ? limit.unit! : [],
  )
  const plan = emptyPlan()
  plan.changes.push(...cramped.flatMap((name) => liftTasksMax(host, name)))
  if (cramped.length > 0) plan.changes.push({ kind: 'unit', action: 'daemon-reload' })
  for (const { name, state, fault, isEnabled } of units) {
    if (fault === 'masked') plan.changes.push({ kind: 'unit', action: 'unmask', name })
    if (fault && !isEnabled) plan.changes.push({ kind: 'unit', action: 'enable', name })
    // It has no configuration before a join, and kubeadm starts it then.
    if (name === 'kubelet' && isBare(host)) continue
    const isStopped = state === 'inactive' || state === 'failed'
    if (isStopped) plan.changes.push({ kind: 'unit', action: 'start', name, mends: true })
    if (isStopped || cramped.includes(name) || (name === 'kubelet' && wait_for_kubelet)) {
      const hint = 'What this run has changed stays in place. `nodemend doctor` says why it still fails.'
      plan.waits.push({ ...serviceRuns(host, name), timeout: START_SECONDS, hint })
    }
  }
  for (const name of names.filter((each) => !units.some((unit) => unit.name === each)))
    plan.warnings.push(`${name} is not installed, so it was neither enabled nor started.`)
  return plan
}

/** Drop-ins count in the order of their names. */
function liftTasksMax({ files }: Host, name: string): Change[] {
  const folder = `${LOCAL_UNITS}/${name}.service.d`
  const content = '[Service]\nTasksMax=infinity\n'
  return [
    ...(files.stat(folder) ? [] : [{ kind: 'mkdir', path: folder, mode: 0o755 } as const]),
    { kind: 'write', path: `${folder}/zz-nodemend-tasks.conf`, content, mode: 0o644, why: 'TasksMax=infinity' },
  ]
}
