import type { Change, Host, Planner, Wait } from '#agent/api/plan.ts'
import { requireSpareIfHealthy } from '#agent/kubeadm/quorum.ts'
import { compareWithRunning, staticPodSettles } from '#agent/kubeadm/running-pods.ts'
import { findStaticPod, readStaticPods, refuseStrayManifests, type StaticPod } from '#agent/kubeadm/static-pods.ts'
import { CONTROL_PLANE } from '#protocol/control-plane.ts'
import { applyToYaml, editLists, envListsOf, explain } from '../env-lists.ts'
import { policyOf } from '../policy.ts'
import type * as specs from './spec.ts'

export const proxyInStaticPods: Planner<typeof specs.proxyInStaticPods> = async (args, host) => {
  const policy = policyOf(args)
  refuseStrayManifests(host)
  const changes: Change[] = []
  const waits: Wait[] = []
  const files: string[] = []
  const warnings = new Set<string>()
  for (const manifest of readStaticPods(host)) {
    const { path, text, name, pod } = manifest
    const edits = editLists(envListsOf(pod.spec, ['spec']), policy, path)
    if (edits.length > 0) {
      const { why, warnings: advice } = explain(edits)
      changes.push({ kind: 'write', path, content: applyToYaml(text, edits, path), why })
      waits.push(staticPodSettles(host, name))
      files.push(path)
      advice.forEach((warning) => warnings.add(warning))
    } else if (host.live && CONTROL_PLANE.includes(name)) waits.push(earlierEditSettles(host, manifest))
  }
  if (files.includes(findStaticPod(host, 'etcd')?.path ?? '')) await requireSpareIfHealthy(host)
  if (args.preflight) return {}
  if (host.live && files.includes(findStaticPod(host, 'kube-apiserver')?.path ?? '')) {
    // The old process stops listening at once, then sits on its open watches until kubelet kills it after 30 s.
    changes.push({ kind: 'restart-pod', component: 'kube-apiserver', hasten: true, why: 'it is down for some seconds' })
  }
  return { changes, waits, warnings: [...warnings], result: { files } }
}

/** A run may have been broken off after its edit. What only a restart would fix is left to another repair. */
function earlierEditSettles(host: Host, manifest: StaticPod): Wait {
  const wait = staticPodSettles(host, manifest.name)
  return { ...wait, until: async () => (await compareWithRunning(host, manifest))?.needsRestart || wait.until() }
}
