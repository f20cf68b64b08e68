import { createHash } from 'node:crypto'
import { networkInterfaces } from 'node:os'
import { messageOf, NodemendError } from '#lib/errors.ts'
import type { Etcd, EtcdSnapshot } from '../api/etcd.ts'
import type { Files } from '../api/host.ts'
import { nodeAddressesIn, splitHostPort } from '../formats/address.ts'
import { bytesAt, encode, numberAt, textAt, type Message } from '#lib/protobuf.ts'
import { etcdAccess } from '../kubeadm/etcd-access.ts'
import { clientListeners, findEtcd } from '../kubeadm/local-etcd.ts'
import { httpRequest, Silence, type HttpRequest } from '../os/http.ts'
import { streamGrpc } from './grpc.ts'

interface RawMember {
  ID: string
  name?: string
  peerURLs?: string[]
  clientURLs?: string[]
  isLearner?: boolean
}

interface RawStatus {
  header: { member_id: string; cluster_id: string; revision?: string }
  leader?: string
  version: string
  raftAppliedIndex?: string
  dbSize?: string
  dbSizeInUse?: string
}

interface RawRange {
  kvs?: { key: string; value?: string; create_revision?: string; mod_revision?: string }[]
  more?: boolean
}

const READ_SECONDS = 3
const WRITE_SECONDS = 15
/** For what goes through the whole database, which may have 8 GiB. */
const SCAN_SECONDS = 900
const CHECKSUM_BYTES = 32
/** Field numbers in SnapshotResponse. */
const SNAPSHOT = { remainingBytes: 2, blob: 3 }
const HASH = { hash: 2, compacted: 3 }

export function openEtcd(files: Files, ask = httpRequest): Etcd {
  const whyHopeless = async () => lostListener(files)
  const call = async <T>(path: string, json: object, seconds: number, url?: string) =>
    JSON.parse(
      await send(
        files,
        `/v3/${path}`,
        { method: 'POST', json, seconds, whyHopeless: url ? undefined : whyHopeless },
        url,
        ask,
      ),
    ) as T
  return {
    async members(url) {
      const { members = [] } = await call<{ members?: RawMember[] }>('cluster/member/list', {}, READ_SECONDS, url)
      return members.map(({ ID, name = '', peerURLs = [], clientURLs = [], isLearner = false }) => {
        return { id: ID, name, peerUrls: peerURLs, clientUrls: clientURLs, learner: isLearner }
      })
    },
    async status(url) {
      const { header, leader, version, ...raw } = await call<RawStatus>('maintenance/status', {}, READ_SECONDS, url)
      return {
        memberId: header.member_id,
        clusterId: header.cluster_id,
        leader,
        version,
        revision: Number(header.revision ?? 0),
        appliedIndex: Number(raw.raftAppliedIndex ?? 0),
        size: Number(raw.dbSize ?? 0),
        sizeInUse: Number(raw.dbSizeInUse ?? 0),
      }
    },
    health: (url) => send(files, '/health', { seconds: READ_SECONDS }, url, ask).then(() => true as const, messageOf),
    serves: () => exchange(files, '/version', { seconds: READ_SECONDS }, undefined, ask).then(Boolean, () => false),
    metrics: () => send(files, '/metrics', { seconds: READ_SECONDS }, undefined, ask),
    async alarms() {
      type Alarms = { alarms?: { memberID: string; alarm: string }[] }
      const { alarms = [] } = await call<Alarms>('maintenance/alarm', { action: 'GET' }, READ_SECONDS)
      return alarms.map(({ memberID, alarm }) => ({ memberId: memberID, alarm }))
    },
    async range({ from, to = '', limit, keysOnly }, url) {
      const request = { key: inBase64(from), range_end: inBase64(to), limit, keys_only: keysOnly, serializable: true }
      const { kvs = [], more = false } = await call<RawRange>('kv/range', request, WRITE_SECONDS, url)
      const entries = kvs.map(({ key, value = '', create_revision, mod_revision }) => ({
        key: Buffer.from(key, 'base64').toString(),
        value: Buffer.from(value, 'base64'),
        createRevision: Number(create_revision ?? 0),
        modRevision: Number(mod_revision ?? 0),
      }))
      return { entries, more }
    },
    // The gateway has this only since 3.5.12.
    async hash(revision, url) {
      for await (const answer of maintain(files, 'HashKV', encode(revision), SCAN_SECONDS, url)) {
        const compacted = Number(BigInt.asIntN(64, BigInt(textAt(answer, HASH.compacted) || 0)))
        return { hash: numberAt(answer, HASH.hash), compacted }
      }
      throw failure('etcd gave no hash')
    },
    addMember: (peerURLs, isLearner) => call('cluster/member/add', { peerURLs, isLearner }, WRITE_SECONDS),
    promoteMember: (id) => call('cluster/member/promote', { ID: id }, WRITE_SECONDS),
    updateMember: (id, peerUrls) => call('cluster/member/update', { ID: id, peerURLs: peerUrls }, WRITE_SECONDS),
    removeMember: (id) => call('cluster/member/remove', { ID: id }, WRITE_SECONDS),
    disarm: (memberID, alarm) => call('maintenance/alarm', { action: 'DEACTIVATE', alarm, memberID }, WRITE_SECONDS),
    compact: (revision) => call('kv/compaction', { revision, physical: true }, SCAN_SECONDS),
    defragment: () => call('maintenance/defragment', {}, SCAN_SECONDS),
    put: (key, value) => call('kv/put', { key: inBase64(key), value: inBase64(value) }, WRITE_SECONDS),
    delete: (key) => call('kv/deleterange', { key: inBase64(key) }, WRITE_SECONDS),
    snapshot: (use, url) => snapshot(files, use, url),
  }
}

/** etcd's JSON gateway dials one of the member's own listeners, and waits for ever if the host has lost that address. */
function lostListener(files: Files): string | undefined {
  const member = findEtcd({ files })
  const held = Object.values(networkInterfaces()).flatMap((entries = []) => entries.map(({ address }) => address))
  const listeners = (member ? clientListeners(member.flags) : []).map((url) => splitHostPort(new URL(url).host).host)
  const lost = nodeAddressesIn(listeners).find((address) => !held.includes(address))
  return lost && `it listens on ${lost}, which this host does not have`
}

/** The last bytes are the SHA-256 of those before them. */
async function snapshot<T>(files: Files, use: (snapshot: EtcdSnapshot) => Promise<T>, url?: string): Promise<T> {
  const messages = maintain(files, 'Snapshot', encode(), WRITE_SECONDS, url)
  try {
    const first = await messages.next()
    if (first.done) throw failure("etcd's snapshot is empty")
    const announced = bytesAt(first.value, SNAPSHOT.blob).length + numberAt(first.value, SNAPSHOT.remainingBytes)
    // etcd does not count the checksum, although its API says so. A database is whole pages, so this holds either way.
    const size = announced - (announced % 512) + CHECKSUM_BYTES
    return await use({ size, pieces: checkedBlobs(first.value, messages) })
  } finally {
    await messages.return()
  }
}

/** Over gRPC, since the JSON gateway dials any one of the member's own addresses, and hangs if the host has lost that. */
async function* maintain(
  files: Files,
  method: 'Snapshot' | 'HashKV',
  request: Buffer,
  seconds: number,
  url?: string,
): AsyncGenerator<Message, void> {
  const { origins, tls } = accessTo(files, url)
  const origin = origins[0]!
  const { host, port = 443 } = splitHostPort(new URL(origin).host)
  const [secure, plain] = await Promise.all([import('node:tls'), import('node:net')])
  const place = { host, port: Number(port) }
  const dial = () =>
    origin.startsWith('https:') ? secure.connect({ ...place, ALPNProtocols: ['h2'], ...tls }) : plain.connect(place)
  try {
    yield* streamGrpc(dial, seconds, `/etcdserverpb.Maintenance/${method}`, request)
  } catch (error) {
    throw failure(`The ${method === 'Snapshot' ? 'snapshot' : 'hash'} of etcd at ${origin} failed: ${messageOf(error)}`)
  }
}

async function* checkedBlobs(first: Message, rest: AsyncIterable<Message>): AsyncGenerator<Buffer> {
  const hash = createHash('sha256')
  // The checksum comes in a message of its own.
  let last = bytesAt(first, SNAPSHOT.blob)
  for await (const message of rest) {
    hash.update(last)
    yield last
    last = bytesAt(message, SNAPSHOT.blob)
  }
  if (!hash.digest().equals(last)) throw failure("etcd's snapshot does not match its checksum")
  yield last
}

function inBase64(text: string): string {
  return Buffer.from(text).toString('base64')
}

function accessTo(files: Files, url?: string) {
  const { urls, client } = etcdAccess(files)
  if (!url && urls.length === 0) throw failure('This host runs no etcd member, and no API server that names one')
  const [ca, cert, key] = [client.ca, client.cert, client.key].map((path) => (path ? files.read(path) : undefined))
  return { origins: url ? [url] : urls, tls: { ca, cert, key } }
}

async function send(...given: Parameters<typeof exchange>): Promise<string> {
  const { origin, status, body } = await exchange(...given)
  if (status === 200) return body
  const reason = /"(?:message|reason)":"([^"]+)"/.exec(body)?.[1] ?? body.trim().slice(0, 200)
  const gateway = status === 404 ? ' (its JSON gateway is off: set enable-grpc-gateway)' : ''
  throw failure(`etcd at ${origin} answered ${status}: ${reason}${gateway}`)
}

/** With the first member that answers. */
async function exchange(files: Files, path: string, request: HttpRequest, url?: string, ask = httpRequest) {
  const { origins, tls } = accessTo(files, url)
  const faults: string[] = []
  let cause: Silence | undefined
  for (const origin of origins) {
    try {
      return { origin, ...(await ask(origin + path, { ...request, tls })) }
    } catch (error) {
      faults.push(`etcd at ${origin}: ${messageOf(error)}`)
      if (error instanceof Silence) cause = error
    }
  }
  throw Object.assign(failure(faults.join('; ')), { cause })
}

function failure(message: string): NodemendError {
  return new NodemendError('api-error', message, { hint: 'Run `nodemend doctor` to see the state of each member.' })
}
