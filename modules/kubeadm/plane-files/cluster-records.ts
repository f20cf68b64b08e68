// What the cluster has on record of its control planes. With the API down, etcd's database file still has it.
import { join } from 'node:path'
import type { Host } from '#agent/api/host.ts'
import { openKubeApi } from '#agent/clients/kube-api.ts'
import type { ConfigMap, Node, Pod } from '#agent/formats/kube-objects.ts'
import { decodePod } from '#agent/formats/stored-pod.ts'
import { ADMIN_CONF, serverOf } from '#agent/kubeadm/credentials.ts'
import { DATABASE, memberFolder, withDatabase } from '#agent/kubeadm/etcd-data.ts'
import { KUBEADM_CONFIG } from '#agent/kubeadm/kubeadm-config.ts'
import { findEtcd } from '#agent/kubeadm/local-etcd.ts'
import { lostEtcdsDatabase } from '#agent/kubeadm/lost-manifests.ts'
import { orUndefined, unique } from '#lib/data.ts'
import { DamagedData, type Bolt } from '#lib/etcd/bolt.ts'
import { readState, storedKeys } from '#lib/etcd/database.ts'
import { ENCRYPTED, PROTOBUF_MAGIC_BYTES } from '#lib/etcd/snapshot-facts.ts'
import { decode, mapAt, messageAt, textAt } from '#lib/protobuf.ts'

export interface Mirror {
  pod: Pod
  isWhole: boolean
  /** "the API", or "etcd's database". */
  place: string
}

export interface ClusterRecords {
  /** The text of the ClusterConfiguration. */
  configuration?: string
  /** Newest first. Any kubelet can make such a pod, so only its node says whose it is. */
  mirrors: Mirror[]
  /** The Nodes with that role, which a kubelet cannot give itself. */
  controlPlanes: string[]
  /** etcd holds an encrypted object. */
  isEncrypted?: boolean
  /** Such as 3.5.0. */
  etcdVersion?: string
}

const ROLES = ['node-role.kubernetes.io/control-plane', 'node-role.kubernetes.io/master']
const MIRROR = /\/pods\/kube-system\/(?:etcd|kube-apiserver|kube-controller-manager|kube-scheduler)-/
const NOTHING: ClusterRecords = { mirrors: [], controlPlanes: [] }

/** The database also has a pod that was deleted since etcd last compacted its history. */
export async function readClusterRecords(host: Host, etcdDataDir?: string): Promise<ClusterRecords> {
  const [api, stored] = [(await fromApi(host)) ?? NOTHING, (await fromDatabase(host, etcdDataDir)) ?? NOTHING]
  return {
    ...stored,
    configuration: api.configuration ?? stored.configuration,
    mirrors: [...api.mirrors, ...stored.mirrors],
    controlPlanes: unique([...api.controlPlanes, ...stored.controlPlanes]),
  }
}

export async function readConfiguration(host: Host): Promise<string | undefined> {
  return ((await fromApi(host)) ?? (await fromDatabase(host)))?.configuration
}

/** Through the host's own API server, or else through the endpoint. */
async function fromApi(host: Host): Promise<ClusterRecords | undefined> {
  const endpoint = orUndefined(() => new URL(serverOf(host.files, ADMIN_CONF)!).origin)
  const clients = host.live
    ? [host.api(), ...(endpoint ? [openKubeApi(host.files, undefined, ADMIN_CONF, endpoint)] : [])]
    : []
  for (const api of clients) {
    const answers = await Promise.all([
      api.get<ConfigMap>(KUBEADM_CONFIG),
      api.list<Pod>('/api/v1/namespaces/kube-system/pods', { labelSelector: 'tier=control-plane' }),
      ...ROLES.map((labelSelector) => api.list<Node>('/api/v1/nodes', { labelSelector })),
    ]).catch(() => undefined)
    if (!answers) continue
    const [config, pods, ...nodes] = answers
    return {
      configuration: config?.data?.ClusterConfiguration,
      mirrors: pods.map((pod) => ({ pod, isWhole: true, place: 'the API' })),
      controlPlanes: nodes.flat().map(({ metadata }) => metadata.name),
    }
  }
  return undefined
}

async function fromDatabase(host: Host, dataDir?: string): Promise<ClusterRecords | undefined> {
  const etcd = findEtcd(host)
  const member = dataDir ? join(dataDir, 'member') : etcd && memberFolder(etcd)
  const path = member ? join(member, DATABASE) : lostEtcdsDatabase(host)
  const read = () =>
    withDatabase(host.files, path, recordsIn).catch((error: unknown) => {
      if (!(error instanceof DamagedData)) throw error
    })
  // A member that runs may reuse a page while it is read.
  return (await read()) ?? (await read()) ?? undefined
}

async function recordsIn(bolt: Bolt): Promise<ClusterRecords> {
  const records: ClusterRecords = { mirrors: [], controlPlanes: [], etcdVersion: readState(bolt).version }
  for await (const { key, value } of storedKeys(bolt, MIRROR)) {
    const object = () => messageAt(decode(value.subarray(PROTOBUF_MAGIC_BYTES)), 2)
    if (value.toString('latin1', 0, ENCRYPTED.length) === ENCRYPTED) records.isEncrypted = true
    else if (value.toString('latin1', 0, PROTOBUF_MAGIC_BYTES) !== 'k8s\0') continue
    else if (MIRROR.test(key)) records.mirrors.push({ ...decodePod(object()), place: "etcd's database" })
    else if (key.endsWith('/configmaps/kube-system/kubeadm-config'))
      records.configuration = mapAt(object(), 2).ClusterConfiguration
    else if (key.includes('/minions/')) {
      const metadata = messageAt(object(), 1)
      if (ROLES.some((role) => role in mapAt(metadata, 11))) records.controlPlanes.push(textAt(metadata, 1))
    }
  }
  return records
}
