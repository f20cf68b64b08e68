import type { Host } from '../api/host.ts'
import type { Wait } from '../api/plan.ts'
import type { Workload } from '../formats/kube-objects.ts'

/** Until every pod of the DaemonSet or Deployment at that URL path is of its present template, and available. */
export function rolledOut(host: Host, path: string): Wait {
  const [namespace, resource, name] = path.split('/').slice(-3)
  return {
    what: `${namespace}/${name} to roll out`,
    timeout: 300,
    hint: `See \`kubectl -n ${namespace} describe ${resource} ${name}\`; a node that is down holds a rollout up.`,
    async until() {
      const workload = await host.api().get<Workload>(path)
      return workload ? rolloutProgress(workload) : 'it does not exist'
    },
  }
}

export function rolloutProgress({ kind, metadata, spec, status = {} }: Workload): true | string {
  if ((status.observedGeneration ?? 0) < (metadata.generation ?? 0)) return 'its controller has not seen the change'
  // Nothing rolls by itself then.
  if (spec.paused || spec.updateStrategy?.type === 'OnDelete') return true
  const [wanted = 0, updated = 0, available = 0] =
    kind === 'DaemonSet'
      ? [status.desiredNumberScheduled, status.updatedNumberScheduled, status.numberAvailable]
      : [spec.replicas, status.updatedReplicas, status.availableReplicas]
  if (updated < wanted) return `${updated} of ${wanted} pods are updated`
  if ((status.replicas ?? 0) > updated) return 'old pods are still there'
  return available >= wanted || `${available} of ${wanted} pods are available`
}
