import type { Planner } from '#agent/api/plan.ts'
import { findInstallers } from '#agent/kubeadm/installer.ts'
import { hasJoined, nodeName } from '#agent/kubeadm/kubelet.ts'
import { staticPodSettles } from '#agent/kubeadm/running-pods.ts'
import { runningService } from '#agent/kubeadm/running-service.ts'
import { servesOthers } from '#agent/kubeadm/serving.ts'
import { controlPlanePods, findStaticPod, isControlPlane } from '#agent/kubeadm/static-pods.ts'
import { refuse } from '#lib/errors.ts'
import { CONTROL_PLANE } from '#protocol/control-plane.ts'
import { versionOf } from '../../releases/programs.ts'
import { releaseOf } from '../../settings/hand-edits.ts'
import { NOTE } from '../note.ts'
import type * as specs from './spec.ts'

export const upgradeStatus: Planner<typeof specs.upgradeStatus> = async (_args, host) => {
  if (!hasJoined(host)) return { result: { skipped: true, msg: 'This host is no node' } }
  const names = isControlPlane(host) ? CONTROL_PLANE.filter((name) => name !== 'etcd') : []
  const componentVersion = (name: string) => {
    const pod =
      findStaticPod(host, name) ??
      refuse(`The manifest of ${name} is missing or damaged`, '`nodemend run fix-manifest` rebuilds it.')
    return releaseOf(pod) ?? refuse(`The image of ${name} has no version in its tag`, `Correct it in ${pod.path}.`)
  }
  const components = Object.fromEntries(names.map((name) => [name, componentVersion(name)]))
  const { pid } = (await runningService(host, 'kubelet')) ?? {}
  const [kubeadm = '', kubelet = '', running = ''] = await Promise.all([
    versionOf(host, 'kubeadm'),
    versionOf(host, 'kubelet'),
    pid ? versionOf(host, 'kubelet', `/proc/${pid}/exe`) : undefined,
  ])
  const status = {
    name: nodeName(host),
    components,
    programs: { kubeadm, kubelet, running },
    servesOthers: servesOthers(host),
    installers: findInstallers(host),
    unfinished: NOTE.read(host)?.version,
  }
  const pods = names.length > 0 ? controlPlanePods(host) : []
  return { waits: pods.map(({ name }) => ({ ...staticPodSettles(host, name), timeout: 150 })), result: { status } }
}
