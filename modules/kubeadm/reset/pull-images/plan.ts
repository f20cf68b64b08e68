import type { Planner } from '#agent/api/plan.ts'
import { CONTROL_PLANE } from '#protocol/control-plane.ts'
import { ignoring, kubeadmMinor, runWithConfig, socketFor } from '../kubeadm.ts'
import { etcdDirCheck } from '../manifests.ts'
import { describeNode, MANIFESTS } from '../record.ts'
import type * as specs from './spec.ts'

/** Unlike `kubeadm config images pull`, init's preflight pulls only what is missing, as the join's will. */
export const pullImages: Planner<typeof specs.pullImages> = async (args, host) => {
  const { view } = args
  const [{ name, controlPlane, criSocket }, minor] = [await describeNode(host, view), await kubeadmMinor(host)]
  if (!controlPlane) return {}
  const init = {
    apiVersion: view.configVersion,
    kind: 'InitConfiguration',
    localAPIEndpoint: controlPlane,
    nodeRegistration: { name, criSocket: socketFor(criSocket, minor) },
  }
  const ignored = [
    ...args.ignore_preflight_errors,
    ...[controlPlane.bindPort, 2379, 2380, 10250, 10257, 10259].map((port) => `Port-${port}`),
    ...CONTROL_PLANE.map((component) => `FileAvailable-${MANIFESTS.replaceAll('/', '-')}-${component}.yaml`),
    etcdDirCheck(view),
    // A join does not make these, or not of a node that keeps its manifest.
    'KubeletVersion,ExternalEtcdVersion,ExternalEtcdClientCertificates',
  ]
  const config = [view.configuration, init].map((part) => JSON.stringify(part)).join('\n---\n')
  const changes = runWithConfig(host, config, ['init', 'phase', 'preflight', ignoring(ignored)])
  Object.assign(changes.at(-1)!, { why: 'pull the images that the join needs', repeatable: true, undo: 'nothing' })
  return { changes }
}
