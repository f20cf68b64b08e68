import type { Host, Planner, Wait } from '#agent/api/plan.ts'
import { findEtcd, type LocalEtcd } from '#agent/kubeadm/local-etcd.ts'
import { staticPodSettles } from '#agent/kubeadm/running-pods.ts'
import { isControlPlane } from '#agent/kubeadm/static-pods.ts'
import type * as specs from './spec.ts'

const SECRETS_TRIED = 50

export const waitForEtcd: Planner<typeof specs.waitForEtcd> = ({ api, timeout }, host) => {
  const etcd = findEtcd(host)
  const waits = [
    ...(etcd ? [hasQuorum(host, etcd)] : []),
    ...(api && isControlPlane(host) ? [staticPodSettles(host, 'kube-apiserver'), readsSecrets(host)] : []),
  ]
  return { waits: waits.map((wait) => ({ ...wait, timeout })) }
}

/** The list of alarms goes through the log, as a write does. */
function hasQuorum(host: Host, etcd: LocalEtcd): Omit<Wait, 'timeout'> {
  const log = etcd.runs === 'unit' ? `\`journalctl -u ${etcd.service}\`` : 'its log in /var/log/pods/kube-system_etcd-*'
  return {
    what: 'the etcd member to have a quorum',
    hint: `Look at ${log}, and run the playbook again.`,
    until: () =>
      host
        .etcd()
        .alarms()
        .then(() => true),
  }
}

function readsSecrets(host: Host): Omit<Wait, 'timeout'> {
  return {
    what: 'the API server to read Secrets',
    hint: 'Check the keys in the file that its --encryption-provider-config names.',
    until: () =>
      host
        .api()
        .get(`/api/v1/secrets?limit=${SECRETS_TRIED}`)
        .then(() => true),
  }
}
