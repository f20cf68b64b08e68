import { join } from 'node:path'
import type { Host, Planner } from '#agent/api/plan.ts'
import { daysLeft } from '#agent/formats/certificate.ts'
import { readKubelet } from '#agent/kubeadm/kubelet.ts'
import { pkiDir, readCertificate } from '#agent/kubeadm/pki.ts'
import { runningService, serviceRuns } from '#agent/kubeadm/running-service.ts'
import { isNoNode } from '#agent/kubeadm/serving.ts'
import { changedSince } from '#agent/kubeadm/stale-credentials.ts'
import { kubeletClientCa } from '#agent/kubeadm/kubelet-trust.ts'
import type * as specs from './spec.ts'

export const restartStaleKubelet: Planner<typeof specs.restartStaleKubelet> = async (_args, host) => {
  if (isNoNode(host)) return { result: { skipped: true, msg: 'This host is not a node' } }
  const running = await runningService(host, 'kubelet')
  const files = [readKubelet(host).kubeconfig, kubeletClientCa(host) ?? join(pkiDir(host), 'ca.crt')]
  const reason = running ? changedSince(host, files, running.started) : 'is not running'
  return {
    changes: reason ? [{ kind: 'unit', action: 'restart', name: 'kubelet', why: `it ${reason}` }] : [],
    waits: [serviceRuns(host, 'kubelet')],
    warnings: expiredServingCertificate(host),
  }
}

/** One that the cluster has signed ends with the CA, and nothing approves the request for the next by itself. */
function expiredServingCertificate(host: Host): string[] {
  const { flags, rootDir } = readKubelet(host)
  const file = readCertificate(host, join(flags['cert-dir'] ?? join(rootDir, 'pki'), 'kubelet-server-current.pem'))
  if (!file || daysLeft(file.certificate) >= 0) return []
  return [`${file.path} has expired. Approve the request that \`kubectl get csr\` shows as pending for this node.`]
}
