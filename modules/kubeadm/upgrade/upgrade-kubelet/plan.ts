import type { Change, Planner } from '#agent/api/plan.ts'
import { KUBEADM_FLAGS } from '#agent/kubeadm/kubelet-command.ts'
import { runningService, serviceRuns } from '#agent/kubeadm/running-service.ts'
import { versionOf } from '../../releases/programs.ts'
import { withoutDroppedFlags } from '../kubelet-flags.ts'
import type * as specs from './spec.ts'

export const upgradeKubelet: Planner<typeof specs.upgradeKubelet> = ({ version }, host) => {
  const content = withoutDroppedFlags(host.files, version)
  const isDue = content !== undefined && content !== host.files.readText(KUBEADM_FLAGS)
  const changes: Change[] = [
    ...(isDue
      ? [{ kind: 'write', path: KUBEADM_FLAGS, content, why: `kubelet ${version} lacks a flag` } as const]
      : []),
    { kind: 'unit', action: 'daemon-reload' },
    { kind: 'unit', action: 'restart', name: 'kubelet' },
  ]
  const isNew = {
    what: `kubelet to be ${version}`,
    timeout: 30,
    hint: '`systemctl cat kubelet` shows which program it starts.',
    async until() {
      const running = await runningService(host, 'kubelet')
      const found = running && (await versionOf(host, 'kubelet', `/proc/${running.pid}/exe`))
      return found === version || `it is ${found ?? 'not running'}`
    },
  }
  return { changes, waits: [serviceRuns(host, 'kubelet'), isNew] }
}
