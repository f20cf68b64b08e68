import type { Change, Host, Planner, Wait } from '#agent/api/plan.ts'
import { criSocket, nodeName, readKubelet, runtimeService } from '#agent/kubeadm/kubelet.ts'
import { usesSystemdCgroups } from '#agent/kubeadm/node-config/containerd-config.ts'
import { examineKubelet } from '#agent/kubeadm/node-config/kubelet.ts'
import { examineRuntime } from '#agent/kubeadm/node-config/runtime.ts'
import { listContainers, staticPodSettles } from '#agent/kubeadm/running-pods.ts'
import { findStaticPod } from '#agent/kubeadm/static-pods.ts'
import { showUnit } from '#agent/os/systemd.ts'
import { CONTROL_PLANE } from '#protocol/control-plane.ts'
import { runtimeAnswers } from '../services.ts'
import type * as specs from './spec.ts'

/** A pod that kubelet starts, and that is not healthy by then, has a fault of its own. */
const PATIENCE_MS = 75_000

export const verifyMendedNode: Planner<typeof specs.verifyMendedNode> = async ({ sandbox, timeout }, host) => {
  const [kubelet, runtime, unit] = await Promise.all([
    examineKubelet(host, [], false),
    examineRuntime(host),
    showUnit(host, 'kubelet.service'),
  ])
  const errorIn = ({ faults }: Pick<typeof kubelet, 'faults'>) => faults.find(({ severity }) => !severity)?.message
  const runtimeFault = errorIn(runtime) ?? ((await runtimeAnswers(host)) ? undefined : 'the runtime does not answer')
  const changes = sandbox && !runtimeFault ? await trial(host) : []
  const obstacle =
    runtimeFault ?? errorIn(kubelet) ?? (unit.ActiveState === 'inactive' ? 'kubelet is stopped' : undefined)
  if (obstacle) return { changes, unverified: [`that the node works, for another fault: ${obstacle}`] }

  const [failing, started] = [new Set<string>(), Date.now()]
  const waits = CONTROL_PLANE.flatMap((name): Wait | [] => {
    const pod = findStaticPod(host, name)
    if (!pod || pod.stopped) return []
    const settles = staticPodSettles(host, name)
    const until = async () => {
      const state = await Promise.resolve(settles.until()).catch((error: Error) => error.message)
      const isOwnFault =
        state !== true && Date.now() - started > PATIENCE_MS && (await listContainers(host, pod)).length > 0
      if (isOwnFault) failing.add(name)
      return isOwnFault || state
    }
    return { ...settles, timeout, until }
  })
  const node = host.files.stat(readKubelet(host).kubeconfig) && nodeName(host)
  return { changes, waits, result: () => ({ node, failing: [...failing] }) }
}

async function trial(host: Host): Promise<Change[]> {
  if (runtimeService(criSocket(host)) !== 'containerd') return []
  const isSystemd = await usesSystemdCgroups(host)
  return [{ kind: 'try-sandbox', cgroupParent: isSystemd ? 'system.slice' : '' }]
}
