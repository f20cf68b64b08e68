import { createHash } from 'node:crypto'
import { dirname, join } from 'node:path'
import { messageOf, NodemendError } from '../../protocol/errors.ts'
import { findStaticPod, flagsOf, hostPathOf } from '../cluster/static-pods.ts'
import { splitHostPort } from '../formats/address.ts'
import { bytesAt, encode, type Message } from '../formats/protobuf.ts'
import { GRPC, withGrpc } from './grpc.ts'
import type { Files } from './host.ts'
import { httpRequest, type HttpRequest } from './http.ts'

/** Ids are 64-bit decimal strings. A member that has never started has no name and no client URLs. */
export interface EtcdMember {
  id: string
  name: string
  peerUrls: string[]
  clientUrls: string[]
  learner: boolean
}

export interface EtcdStatus {
  memberId: string
  clusterId: string
  /** Absent while the member knows of none. */
  leader?: string
  version: string
}

/** `url` is a member's client URL. Without it, this node's own member is asked. */
export interface EtcdReader {
  members: (url?: string) => Promise<EtcdMember[]>
  status: (url?: string) => Promise<EtcdStatus>
  /** True if the member answers and has quorum, or else what is wrong. */
  health: (url?: string) => Promise<true | string>
  alarms: () => Promise<{ memberId: string; alarm: string }[]>
}

export interface Etcd extends EtcdReader {
  updateMember: (id: string, peerUrls: string[]) => Promise<void>
  removeMember: (id: string) => Promise<void>
  /** Hands over a snapshot piece by piece, and fails unless its checksum holds. */
  snapshot: (write: (piece: Buffer) => void) => Promise<void>
}

interface RawMember {
  ID: string
  name?: string
  peerURLs?: string[]
  clientURLs?: string[]
  isLearner?: boolean
}

interface RawStatus {
  header: { member_id: string; cluster_id: string }
  leader?: string
  version: string
}

const READ_SECONDS = 3
const WRITE_SECONDS = 15
const CHECKSUM_BYTES = 32
/** Its field number in SnapshotResponse. */
const SNAPSHOT_BLOB = 3

export function openEtcd(files: Files, ask = httpRequest): Etcd {
  const call = async <T>(path: string, json: object, seconds: number, url?: string) =>
    JSON.parse(await send(files, `/v3/${path}`, { method: 'POST', json, seconds }, url, ask)) as T
  return {
    async members(url) {
      const { members = [] } = await call<{ members?: RawMember[] }>('cluster/member/list', {}, READ_SECONDS, url)
      return members.map(({ ID, name = '', peerURLs = [], clientURLs = [], isLearner = false }) => {
        return { id: ID, name, peerUrls: peerURLs, clientUrls: clientURLs, learner: isLearner }
      })
    },
    async status(url) {
      const { header, leader, version } = await call<RawStatus>('maintenance/status', {}, READ_SECONDS, url)
      return { memberId: header.member_id, clusterId: header.cluster_id, leader, version }
    },
    health: (url) => send(files, '/health', { seconds: READ_SECONDS }, url, ask).then(() => true as const, messageOf),
    async alarms() {
      type Alarms = { alarms?: { memberID: string; alarm: string }[] }
      const { alarms = [] } = await call<Alarms>('maintenance/alarm', { action: 'GET' }, READ_SECONDS)
      return alarms.map(({ memberID, alarm }) => ({ memberId: memberID, alarm }))
    },
    updateMember: (id, peerUrls) => call('cluster/member/update', { ID: id, peerURLs: peerUrls }, WRITE_SECONDS),
    removeMember: (id) => call('cluster/member/remove', { ID: id }, WRITE_SECONDS),
    snapshot: (write) => snapshot(files, write),
  }
}

/**
 * Over gRPC, since the JSON gateway dials any one of the member's own addresses, and hangs if the host has lost that.
 * The last bytes are the SHA-256 of those before them.
 */
async function snapshot(files: Files, write: (piece: Buffer) => void): Promise<void> {
  const { origin, tls } = accessTo(files)
  const { host, port = 443 } = splitHostPort(new URL(origin).host)
  const { connect } = await import('node:tls')
  const dial = () => connect({ host, port: Number(port), ALPNProtocols: ['h2'], ...tls })
  const hash = createHash('sha256')
  let tail = Buffer.alloc(0)
  const receive = (message: Message) => {
    const piece = bytesAt(message, SNAPSHOT_BLOB)
    write(piece)
    const pending = Buffer.concat([tail, piece])
    hash.update(pending.subarray(0, -CHECKSUM_BYTES))
    tail = pending.subarray(-CHECKSUM_BYTES)
  }
  const { status, reason } = await withGrpc(dial, WRITE_SECONDS, (exchange) =>
    exchange('/etcdserverpb.Maintenance/Snapshot', encode(), receive),
  ).catch((error: unknown) => ({ status: undefined, reason: messageOf(error) }))
  if (status !== GRPC.ok) throw failure(`The snapshot of etcd at ${origin} failed: ${reason}`)
  if (!hash.digest().equals(tail)) throw failure("etcd's snapshot does not match its checksum")
}

function accessTo(files: Files, url?: string) {
  const pod = findStaticPod({ files }, 'etcd')
  const flags = pod ? flagsOf(pod) : {}
  const listening = flags['listen-client-urls']?.replaceAll('//0.0.0.0:', '//127.0.0.1:').split(',') ?? []
  const origin = url ?? listening.find((each) => /\/\/(?:127\.|localhost|\[::1\])/.test(each)) ?? listening[0]
  if (!origin) throw failure('This host runs no etcd member')
  const caFile = flags['trusted-ca-file']
  const ca = pod && caFile ? hostPathOf(pod, caFile) : '/etc/kubernetes/pki/etcd/ca.crt'
  const client = join(dirname(ca), 'healthcheck-client')
  return { origin, tls: { ca: files.read(ca), cert: files.read(`${client}.crt`), key: files.read(`${client}.key`) } }
}

async function send(
  files: Files,
  path: string,
  request: HttpRequest,
  url: string | undefined,
  ask: typeof httpRequest,
): Promise<string> {
  const { origin, tls } = accessTo(files, url)
  const { status, body } = await ask(origin + path, { ...request, tls }).catch((error: unknown) => {
    throw failure(`etcd at ${origin}: ${messageOf(error)}`)
  })
  if (status === 200) return body
  const reason = /"(?:message|reason)":"([^"]+)"/.exec(body)?.[1] ?? body.trim().slice(0, 200)
  throw failure(`etcd at ${origin} answered ${status}: ${reason}`)
}

function failure(message: string): NodemendError {
  return new NodemendError('api-error', message, { hint: 'Run `nodemend doctor` to see the state of each member.' })
}
