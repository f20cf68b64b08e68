// Puts mended files in force. Neither restart ends a container.
import type { HasFiles } from '#agent/api/host.ts'
import type { Change, Host, Plan, Wait } from '#agent/api/plan.ts'
import { criSocket } from '#agent/kubeadm/kubelet.ts'
import { examineKubelet } from '#agent/kubeadm/node-config/kubelet.ts'
import { runningService, serviceRuns } from '#agent/kubeadm/running-service.ts'
import { showUnit } from '#agent/os/systemd.ts'
import { refuse } from '#lib/errors.ts'
import { runtimeAnswers } from '../services.ts'

const SECONDS = 45
/** kubelet reads its state files only once it has asked the runtime and the API. */
const STAYS_UP_MS = 5000

const restart = (name: string): Change => ({ kind: 'unit', action: 'restart', name, mends: true })

/** `seen` is the host with the mended files. */
export async function restartKubelet(host: Host, seen: HasFiles): Promise<Plan> {
  const changes: Change[] = [{ kind: 'unit', action: 'daemon-reload' }, restart('kubelet')]
  const isDown = criSocket(seen) === criSocket(host) && !(await runtimeAnswers(host))
  if (isDown) return { changes, unverified: ['that kubelet runs, since its container runtime does not answer'] }
  const runs = serviceRuns(host, 'kubelet')
  const until = async () => {
    const age = Date.now() - ((await runningService(host, 'kubelet'))?.started ?? Infinity)
    return age > STAYS_UP_MS || (age > 0 ? 'it has only just started' : 'it is not running')
  }
  return { changes, waits: [{ ...runs, timeout: SECONDS, until }] }
}

/** kubelet is down too by then, and may wait long for its next try. One that was stopped stays so. */
export async function restartRuntime(host: Host): Promise<Plan> {
  const [containerd, kubelet] = await Promise.all([
    showUnit(host, 'containerd.service'),
    showUnit(host, 'kubelet.service'),
  ])
  if (containerd.ActiveState === 'active' && containerd.KillMode !== 'process')
    refuse(
      "containerd's unit would end every container when it restarts",
      'Give it `KillMode=process`, as its own unit has.',
    )
  const { faults } = await examineKubelet(host, [], false)
  const isSound = faults.every(({ severity }) => severity)
  const serves: Wait = {
    ...serviceRuns(host, 'containerd'),
    what: 'containerd to serve the CRI',
    timeout: SECONDS,
    until: () =>
      host
        .containers()
        .sandboxes()
        .then(() => true),
  }
  const hasSocket = !faults.some(({ kind }) => kind === 'runtime-socket')
  return {
    changes: [
      restart('containerd'),
      ...(isSound && /^(?:failed|activating)$/.test(kubelet.ActiveState!) ? [restart('kubelet')] : []),
    ],
    waits: [hasSocket ? serves : serviceRuns(host, 'containerd')],
  }
}
