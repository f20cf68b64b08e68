import { once } from 'node:events'
import { createSecureServer } from 'node:http2'
import { text } from 'node:stream/consumers'
import { openContainers } from '../../../agent/host/containers.ts'
import { openEtcd } from '../../../agent/host/etcd.ts'
import { openKubeApi } from '../../../agent/host/kube-api.ts'
import { openMachine, openSite } from '../../../agent/host/machine.ts'
import { openNetwork } from '../../../agent/host/network.ts'
import { kindOf } from '../../../agent/journal/kinds/index.ts'
import { sampleCluster } from '../../support/sample-cluster.ts'
import { scratch } from '../../support/tree.ts'

export const CONTROL_PLANE = sampleCluster({ keys: 'ecdsa' }).cp1
export const API_MANIFEST = '/etc/kubernetes/manifests/kube-apiserver.yaml'
const ETCD_MANIFEST = '/etc/kubernetes/manifests/etcd.yaml'

/** A host whose files are in a folder, and whose clients are real. */
export async function hostWith(t, files) {
  const root = scratch(t, { '/var/lib/': '', ...files })
  const setting = { runId: 'run-1', signal: new AbortController().signal, notify() {} }
  const base = await openMachine(openSite('/var/lib/nodemend', root, undefined), setting)
  const clients = { api: () => openKubeApi(base.files), etcd: () => openEtcd(base.files), network: openNetwork }
  return { ...base, ...clients, containers: () => openContainers(base), root }
}

/**
 * A control plane whose API server keeps `objects` by path. `intercept` may answer a request first, etcd's too, with
 * `[status, body]`. The body for a gRPC call is a list of messages.
 */
export async function fakeCluster(t, objects = {}, intercept = () => undefined) {
  const answer = (request) => intercept(request) ?? stored(objects, request)
  const [api, etcd] = [await listen(t, 'apiserver', 'ca', answer), await listen(t, 'etcd/server', 'etcd/ca', answer)]
  const host = await hostWith(t, {
    ...CONTROL_PLANE,
    [API_MANIFEST]: CONTROL_PLANE[API_MANIFEST].replaceAll('6443', api),
    [ETCD_MANIFEST]: CONTROL_PLANE[ETCD_MANIFEST].replaceAll('2379', etcd),
  })
  const apply = async (...changes) => {
    for (const change of changes) await kindOf(change).apply(change, host)
  }
  return { host, apply, etcdUrl: `https://127.0.0.1:${etcd}` }
}

async function listen(t, pair, ca, answer) {
  const pem = (name) => CONTROL_PLANE[`/etc/kubernetes/pki/${name}`]
  const tls = { cert: pem(`${pair}.crt`), key: pem(`${pair}.key`), ca: pem(`${ca}.crt`), requestCert: true }
  const server = createSecureServer({ ...tls, allowHTTP1: true }, async (request, response) => {
    const { pathname: path, searchParams: query } = new URL(request.url, 'https://localhost')
    const sent = await text(request)
    if (request.headers['content-type'] === 'application/grpc') return answerGrpc(response, answer({ path })[1])
    const [status, body] = answer({ method: request.method, path, query, body: sent && JSON.parse(sent) })
    response.writeHead(status).end(typeof body === 'string' ? body : JSON.stringify(body))
  })
  t.teardown(() => server.close())
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return String(server.address().port)
}

export function answerGrpc(response, messages) {
  response.writeHead(200).addTrailers({ 'grpc-status': '0' })
  for (const message of messages) {
    const header = Buffer.alloc(5)
    header.writeUInt32BE(message.length, 1)
    response.write(Buffer.concat([header, message]))
  }
  response.end()
}

function stored(objects, { method, path, body }) {
  const key = method === 'POST' ? `${path}/${body.metadata.name}` : path
  if (method === 'POST') return objects[key] ? [409, { message: 'exists' }] : [201, (objects[key] = body)]
  if (!objects[key]) return [404, { message: 'not found' }]
  if (method === 'PUT') objects[key] = body
  return [200, method === 'DELETE' ? { deleted: delete objects[key] } : objects[key]]
}
