// The files that kubeadm leaves on the nodes of a cluster, with new keys and certificates. Nothing runs.
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { dump } from 'js-yaml'
import { joinHostPort, splitHostPort } from '#agent/formats/address.ts'
import { issue, keyText, newKeys, type Pair, type PkiOptions, type Profile } from './sample-pki.ts'

export interface SampleOptions extends PkiOptions {
  /** Addresses by node name. */
  controlPlanes?: Record<string, string>
  workers?: Record<string, string>
  /** controlPlaneEndpoint, as `host:port`. */
  endpoint?: string
  /** What `kubeadm init` copied from its shell into the manifests. */
  env?: Record<string, string>
  /** Gives every kubelet a `--node-ip`. */
  nodeIp?: boolean
}

/** Text by absolute path. */
export type NodeFiles = Record<string, string>

type Cluster = ReturnType<typeof newCluster>
interface Node {
  name: string
  address: string
}

const PKI = '/etc/kubernetes/pki'
const KUBELET_CLIENT = '/var/lib/kubelet/pki/kubelet-client-current.pem'
const STATIC_PODS = ['etcd', 'kube-apiserver', 'kube-controller-manager', 'kube-scheduler']

/** Makes a folder below `dir` for each node, to be its nodemend_root. Gives those folders by node name. */
export function writeSampleCluster(dir: string, options: SampleOptions = {}): Record<string, string> {
  const roots = Object.entries(sampleCluster(options)).map(([name, files]) => {
    const root = join(dir, name)
    const { [KUBELET_CLIENT]: client, ...plain } = files
    const rotated = KUBELET_CLIENT.replace('current', '2025-01-01-00-00-00')
    writeFiles(root, { ...plain, [rotated]: client! })
    symlinkSync(rotated, join(root, KUBELET_CLIENT))
    mkdirSync(join(root, '/etc/kubernetes/manifests'), { recursive: true })
    return [name, root]
  })
  return Object.fromEntries(roots)
}

export function writeFiles(root: string, files: NodeFiles): void {
  for (const [path, text] of Object.entries(files)) {
    const secret = /^\/etc\/kubernetes\/.*(?<!\.crt)$|\.(?:key|pem)$/.test(path)
    mkdirSync(dirname(join(root, path)), { recursive: true })
    writeFileSync(join(root, path), text, { mode: secret ? 0o600 : 0o644 })
  }
}

/** The files of each node, by its name. */
export function sampleCluster(options: SampleOptions = {}): Record<string, NodeFiles> {
  const cluster = newCluster(options)
  return Object.fromEntries([
    ...cluster.planes.map((node) => [node.name, { ...nodeFiles(cluster, node), ...controlPlaneFiles(cluster, node) }]),
    ...cluster.workers.map((node) => [node.name, nodeFiles(cluster, node)]),
  ])
}

function newCluster(options: SampleOptions) {
  const { controlPlanes = { cp1: '192.0.2.11' }, workers = { w1: '192.0.2.21' }, keys, notBefore, notAfter } = options
  const nodesOf = (addresses: Record<string, string>) =>
    Object.entries(addresses).map(([name, address]) => ({ name, address }))
  const planes = nodesOf(controlPlanes)
  return {
    options,
    planes,
    workers: nodesOf(workers),
    endpoint: options.endpoint ?? joinHostPort(planes[0]!.address, 6443),
    ca: issue({ name: 'kubernetes', keys }),
    etcdCa: issue({ name: 'etcd-ca', keys }),
    frontProxyCa: issue({ name: 'front-proxy-ca', keys }),
    serviceAccount: newKeys(keys),
    leaf: (issuer: Pair, profile: Profile) => issue({ keys, notBefore, notAfter, ...profile }, issuer),
  }
}

function nodeFiles(cluster: Cluster, { name, address }: Node): NodeFiles {
  const user = `system:node:${name}`
  const client = cluster.leaf(cluster.ca, { name: user, organization: 'system:nodes' })
  const servingCa = issue({ name: `${name}-ca`, keys: cluster.options.keys })
  const serving = cluster.leaf(servingCa, { name, usages: ['server'], sans: [name] })
  const flags = [
    ...(cluster.options.nodeIp ? [`--node-ip=${address}`] : []),
    '--pod-infra-container-image=registry.k8s.io/pause:3.10.1',
  ]
  const hosts = [...cluster.planes, ...cluster.workers].map((node) => `${node.address} ${node.name}\n`)
  const credentials = { 'client-certificate': KUBELET_CLIENT, 'client-key': KUBELET_CLIENT }
  return {
    '/etc/hostname': `${name}\n`,
    '/etc/hosts': `127.0.0.1 localhost\n::1 localhost ip6-localhost\n${hosts.join('')}`,
    '/etc/kubernetes/kubelet.conf': kubeconfig(cluster, cluster.endpoint, user, credentials),
    [`${PKI}/ca.crt`]: cluster.ca.cert,
    '/usr/lib/systemd/system/kubelet.service.d/10-kubeadm.conf': fixture('10-kubeadm.conf'),
    '/var/lib/kubelet/config.yaml': fixture('kubelet-config.yaml'),
    '/var/lib/kubelet/kubeadm-flags.env': `KUBELET_KUBEADM_ARGS="${flags.join(' ')}"\n`,
    '/var/lib/kubelet/pki/kubelet.crt': serving.cert + servingCa.cert,
    '/var/lib/kubelet/pki/kubelet.key': serving.key,
    [KUBELET_CLIENT]: client.cert + client.key,
  }
}

function controlPlaneFiles(cluster: Cluster, node: Node): NodeFiles {
  const own = joinHostPort(node.address, 6443)
  const config = (server: string, name: string, organization?: string) => {
    const { cert, key } = cluster.leaf(cluster.ca, { name, organization })
    return kubeconfig(cluster, server, name, { 'client-certificate-data': btoa(cert), 'client-key-data': btoa(key) })
  }
  const files: NodeFiles = {
    '/etc/kubernetes/admin.conf': config(cluster.endpoint, 'kubernetes-admin', 'kubeadm:cluster-admins'),
    '/etc/kubernetes/controller-manager.conf': config(own, 'system:kube-controller-manager'),
    '/etc/kubernetes/scheduler.conf': config(own, 'system:kube-scheduler'),
    [`${PKI}/sa.key`]: keyText(cluster.serviceAccount.privateKey),
    [`${PKI}/sa.pub`]: keyText(cluster.serviceAccount.publicKey),
  }
  if (node === cluster.planes[0]) {
    files['/etc/kubernetes/super-admin.conf'] = config(cluster.endpoint, 'kubernetes-super-admin', 'system:masters')
  }
  for (const [name, { cert, key }] of Object.entries(pairsOf(cluster, node))) {
    files[`${PKI}/${name}.crt`] = cert
    files[`${PKI}/${name}.key`] = key
  }
  for (const name of STATIC_PODS) files[`/etc/kubernetes/manifests/${name}.yaml`] = manifest(cluster, node, name)
  return files
}

function pairsOf({ ca, etcdCa, frontProxyCa, leaf, options }: Cluster, { name, address }: Node): Record<string, Pair> {
  const service = ['kubernetes', 'kubernetes.default', 'kubernetes.default.svc', 'kubernetes.default.svc.cluster.local']
  const endpoint = options.endpoint ? [splitHostPort(options.endpoint).host] : []
  const sans = [...new Set([name, ...service, '10.96.0.1', address, ...endpoint])]
  const member: Profile = { name, usages: ['server', 'client'], sans: [name, 'localhost', address, '127.0.0.1', '::1'] }
  return {
    ca,
    apiserver: leaf(ca, { name: 'kube-apiserver', usages: ['server'], sans }),
    'apiserver-kubelet-client': leaf(ca, {
      name: 'kube-apiserver-kubelet-client',
      organization: 'kubeadm:cluster-admins',
    }),
    'apiserver-etcd-client': leaf(etcdCa, { name: 'kube-apiserver-etcd-client' }),
    'front-proxy-ca': frontProxyCa,
    'front-proxy-client': leaf(frontProxyCa, { name: 'front-proxy-client' }),
    'etcd/ca': etcdCa,
    'etcd/server': leaf(etcdCa, member),
    'etcd/peer': leaf(etcdCa, member),
    'etcd/healthcheck-client': leaf(etcdCa, { name: 'kube-etcd-healthcheck-client' }),
  }
}

function manifest({ planes, options }: Cluster, node: Node, component: string): string {
  const env = Object.entries(options.env ?? {}).map(([name, value]) => ({ name, value }))
  // A member's manifest lists those that joined before it.
  const members = planes.slice(0, planes.indexOf(node) + 1)
  const values: Record<string, string> = {
    NAME: node.name,
    ADDRESS: node.address,
    URL_HOST: joinHostPort(node.address),
    ENDPOINT: yaml(joinHostPort(node.address, 6443)).trim(),
    MEMBERS: members.map(({ name, address }) => `${name}=https://${joinHostPort(address, 2380)}`).join(','),
    ENV: env.length > 0 ? yaml({ env }).replace(/^(?=.)/gm, '    ') : '',
  }
  return fixture(`${component}.yaml`).replace(/@([A-Z_]+)@/g, (_, name: string) => values[name]!)
}

function kubeconfig({ ca }: Cluster, server: string, name: string, user: Record<string, string>): string {
  return yaml({
    apiVersion: 'v1',
    clusters: [
      { cluster: { 'certificate-authority-data': btoa(ca.cert), server: `https://${server}` }, name: 'kubernetes' },
    ],
    contexts: [{ context: { cluster: 'kubernetes', user: name }, name: `${name}@kubernetes` }],
    'current-context': `${name}@kubernetes`,
    kind: 'Config',
    users: [{ name, user }],
  })
}

function yaml(data: unknown): string {
  return dump(data, { seqNoIndent: true, lineWidth: -1 })
}

function fixture(name: string): string {
  return readFileSync(new URL(`fixtures/node/${name}`, import.meta.url), 'utf8')
}
