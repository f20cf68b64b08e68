import { join } from 'node:path'
import type { Change, Planner } from '#agent/api/plan.ts'
import { readKubelet } from '#agent/kubeadm/kubelet.ts'
import { runningService, serviceRuns } from '#agent/kubeadm/running-service.ts'
import { changedSince } from '#agent/kubeadm/stale-credentials.ts'
import { isControlPlane } from '#agent/kubeadm/static-pods.ts'
import { pointAt } from '../../reset/api-access.ts'
import { pkiDirOf } from '../../reset/pki.ts'
import { checkWayToApi } from '../way-to-api.ts'
import type * as specs from './spec.ts'

/** A control plane's own components go on using its own API server. */
export const endpointInKubeconfigs: Planner<typeof specs.endpointInKubeconfigs> = async (
  { endpoint, preflight },
  host,
) => {
  await checkWayToApi(host, endpoint, host.files.readText(join(pkiDirOf(host), 'ca.crt')) ?? '')
  if (preflight) return {}
  const admins = ['admin', 'super-admin'].map((name) => [`/etc/kubernetes/${name}.conf`, endpoint])
  if (isControlPlane(host)) return { changes: pointAt(host, Object.fromEntries(admins)) }
  const { kubeconfig } = readKubelet(host)
  const changes = pointAt(host, { [kubeconfig]: endpoint })
  const running = await runningService(host, 'kubelet')
  const isDue = changes.length > 0 || (running && changedSince(host, [kubeconfig], running.started))
  const restart: Change = { kind: 'unit', action: 'restart', name: 'kubelet' }
  return isDue ? { changes: [...changes, restart], waits: [serviceRuns(host, 'kubelet')] } : {}
}
