// What a control plane does for a node that is about to join.
import { randomBytes } from 'node:crypto'
import type { Change, Planner } from '#agent/api/plan.ts'
import { nodePath, type ConfigMap, type Node, type Secret } from '#agent/formats/kube-objects.ts'
import { CLUSTER_INFO } from '#agent/kubeadm/addons.ts'
import { readClusterConfiguration } from '#agent/kubeadm/kubeadm-config.ts'
import { criSocket } from '#agent/kubeadm/kubelet.ts'
import { asBookkeeping } from '#agent/kubeadm/repair-state.ts'
import { findStaticPod, flagsOf } from '#agent/kubeadm/static-pods.ts'
import { kubeadmMinor, runWithConfig, socketFor } from '../kubeadm.ts'
import type * as specs from './spec.ts'

const SECRETS = '/api/v1/namespaces/kube-system/secrets'
const TOKEN_MINUTES = 15

/** kubelet adopts a Node that exists, so the node is never without its taints or its cordon. */
export const admitNode: Planner<typeof specs.admitNode> = async ({ name, node }, host) => {
  const id = randomBytes(3).toString('hex')
  const fields = {
    'token-id': id,
    description: `Lets ${name} join`,
    expiration: new Date(Date.now() + TOKEN_MINUTES * 60_000).toISOString().replace(/\.\d+/, ''),
    'usage-bootstrap-authentication': 'true',
    'usage-bootstrap-signing': 'true',
    'auth-extra-groups': 'system:bootstrappers:kubeadm:default-node-token',
  }
  const data = Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, base64(value)]))
  const changes: Change[] = [
    {
      ...temporarySecret(`bootstrap-token-${id}`, { type: 'bootstrap.kubernetes.io/token', data }),
      why: 'the join token',
    },
  ]
  const warnings: string[] = []
  if (node) {
    const { labels, annotations, status } = node
    let { spec } = node
    const ranges = spec.podCIDRs ?? [spec.podCIDR]
    const newOwner = (await host.api().list<Node>('/api/v1/nodes')).find(
      ({ metadata, spec: { podCIDR, podCIDRs = [podCIDR] } }) =>
        metadata.name !== name && podCIDRs.some((range) => range && ranges.includes(range)),
    )
    if (newOwner) {
      spec = { ...spec, podCIDR: undefined, podCIDRs: undefined }
      warnings.push(`${name} does not get its pod range ${ranges.join()} back, which ${newOwner.metadata.name} has now`)
    }
    const object = { apiVersion: 'v1', kind: 'Node', metadata: { name, labels, annotations }, spec, status }
    changes.push({ kind: 'api-create', path: nodePath(name), object, why: 'with its labels, taints and annotations' })
  }
  return { changes, warnings, result: { id } }
}

/** Apart from the rest of the token, which the journal records. */
export const armToken: Planner<typeof specs.armToken> = async ({ id, secret }, host) => {
  const path = `${SECRETS}/bootstrap-token-${id}`
  const from = (await host.api().get<Secret>(path))?.data?.['token-secret']
  const changes = asBookkeeping([
    { kind: 'api-patch', path, edits: [{ at: ['data', 'token-secret'], from, to: base64(secret) }] },
  ])
  const signed = {
    what: 'cluster-info to be signed for the token',
    timeout: 120,
    hint: 'kube-controller-manager signs it. Check that one runs.',
    until: async () => !!(await host.api().get<ConfigMap>(CLUSTER_INFO))?.data?.[`jws-kubeconfig-${id}`] || 'it is not',
  }
  return { changes, waits: [signed] }
}

/** kubeadm encrypts the keys into a Secret. Making that first, as a temporary change, has it deleted afterwards. */
export const shareKeys: Planner<typeof specs.shareKeys> = async ({ certificate_key }, host) => {
  const { text, config } = (await readClusterConfiguration(host))!
  const init = {
    apiVersion: config.apiVersion,
    kind: 'InitConfiguration',
    certificateKey: certificate_key,
    localAPIEndpoint: { advertiseAddress: flagsOf(findStaticPod(host, 'kube-apiserver')!)['advertise-address'] },
    nodeRegistration: { criSocket: socketFor(criSocket(host), await kubeadmMinor(host)) },
  }
  const words = ['init', 'phase', 'upload-certs', '--upload-certs', '--skip-certificate-key-print']
  return {
    changes: [
      ...asBookkeeping([{ kind: 'api-delete', path: `${SECRETS}/kubeadm-certs` }]),
      temporarySecret('kubeadm-certs', {}),
      ...runWithConfig(host, `${text}\n---\n${JSON.stringify(init)}\n`, words),
    ],
  }
}

function temporarySecret(name: string, fields: object): Change {
  const object = { apiVersion: 'v1', kind: 'Secret', metadata: { name }, ...fields }
  const inWords = { inPlace: `the Secret ${name}`, undone: `deleted the Secret ${name}, which only the join needed` }
  return { kind: 'api-create', path: `${SECRETS}/${name}`, object, temporary: true, inWords }
}

function base64(text: string): string {
  return Buffer.from(text).toString('base64')
}
