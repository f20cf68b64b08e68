// What a restore has to know of a snapshot before anything stops.
import { X509Certificate } from 'node:crypto'
import { orUndefined } from '../data.ts'
import { decode, messageAt, numberAt } from '../protobuf.ts'
import type { Bolt } from './bolt.ts'
import { clusterIdOf } from './cluster-id.ts'
import { readState, storedKeys, type DatabaseState, type StoredKey } from './database.ts'
import { kindOfKey } from './kinds.ts'
import { markObjects, type ObjectMarks } from './object-marks.ts'

export interface SnapshotFacts extends DatabaseState {
  /** The ids of the CAs that its cluster-info names. */
  clusters: string[]
  /** When a Lease in it was last renewed, in milliseconds since 1970. That happens every few seconds. */
  taken?: number
  /** One for each way in which objects are encrypted, and one if Secrets are stored without. */
  samples: StoredSample[]
  marks: ObjectMarks
}

export interface StoredSample {
  /** `aescbc:v1:key1`, `kms:v2:NAME`, or `identity`. */
  provider: string
  key: string
  /** In base64, and only where it is encrypted. */
  value: string
}

export const ENCRYPTED = 'k8s:enc:'
const CLUSTER_INFO = '/configmaps/kube-public/cluster-info'
export const PROTOBUF_MAGIC_BYTES = 4

/** It reads every page, and throws DamagedData for a bad one. */
export async function readSnapshotFacts(bolt: Bolt): Promise<SnapshotFacts> {
  const found: Pick<SnapshotFacts, 'clusters' | 'taken'> = { clusters: [] }
  const samples = new Map<string, StoredSample>()
  async function* noted() {
    for await (const stored of storedKeys(bolt)) {
      const [{ key, value }, kind] = [stored, kindOfKey(stored.key)]
      const provider = /^k8s:enc:(\w+:v\d+:[^:]+):/.exec(value.toString('latin1', 0, 300))?.[1]
      if (provider && !samples.has(provider)) samples.set(provider, { provider, key, value: value.toString('base64') })
      if (!provider && kind === 'secrets') samples.set('identity', { provider: 'identity', key, value: '' })
      if (key.endsWith(CLUSTER_INFO)) found.clusters = clustersIn(value.toString('latin1'))
      if (kind === 'leases') found.taken ??= orUndefined(() => renewalOf(stored))
      yield stored
    }
  }
  const marks = await markObjects(noted())
  return { ...readState(bolt), ...found, samples: [...samples.values()], marks }
}

function clustersIn(clusterInfo: string): string[] {
  const data = /certificate-authority-data: "?([\w+/=]+)/.exec(clusterInfo)?.[1] ?? ''
  const pems =
    Buffer.from(data, 'base64')
      .toString()
      .match(/-----BEGIN[^]+?-----END CERTIFICATE-----/g) ?? []
  return pems.flatMap((pem) => orUndefined(() => clusterIdOf(new X509Certificate(pem))) ?? [])
}

/** The envelope's object, its spec, its renewTime and the seconds of that. */
function renewalOf({ value }: StoredKey): number | undefined {
  const time = [2, 2, 4].reduce(messageAt, decode(value.subarray(PROTOBUF_MAGIC_BYTES)))
  return numberAt(time, 1) * 1000 || undefined
}
