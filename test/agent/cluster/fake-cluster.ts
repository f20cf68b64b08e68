import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { createSecureServer } from 'node:http2'
import { dirname } from 'node:path'
import { text } from 'node:stream/consumers'
import { openContainers } from '#agent/clients/containers.ts'
import { openEtcd } from '#agent/clients/etcd.ts'
import { openKubeApi } from '#agent/clients/kube-api.ts'
import { handlerFor, loadClusterAccess } from '#agent/journal/handlers.ts'
import { openNetwork } from '#agent/os/network.ts'
import { openEnvironment, openHost } from '#agent/rpc/open-host.ts'
import { sampleCluster } from '../../support/sample-cluster.ts'
import { scratch } from '../../support/tree.ts'

await loadClusterAccess()

export const CONTROL_PLANE = sampleCluster({ keys: 'ecdsa' }).cp1
export const API_MANIFEST = '/etc/kubernetes/manifests/kube-apiserver.yaml'
const ETCD_MANIFEST = '/etc/kubernetes/manifests/etcd.yaml'

/** A host whose files are in a folder, and whose clients are real. */
export async function hostWith(t, files) {
  const root = scratch(t, { '/var/lib/': '', ...files })
  const setting = { runId: 'run-1', signal: new AbortController().signal, notify() {} }
  const base = await openHost(openEnvironment('/var/lib/nodemend', root, undefined), setting)
  const clients = {
    api: (kubeconfig) => openKubeApi(base.files, undefined, kubeconfig),
    etcd: () => openEtcd(base.files),
    network: openNetwork,
  }
  return { ...base, ...clients, containers: () => openContainers(base), root }
}

/**
 * A control plane whose API server keeps `objects` by path. `intercept` may answer a request first, etcd's too, with
 * `[status, body]`. The body for a gRPC call is a list of messages. `write(path, object)` stores as another client
 * would, with a new resourceVersion.
 */
export async function fakeCluster(t, objects = {}, intercept = () => undefined) {
  const store = openStore(objects)
  const answer = (request) => intercept(request) ?? store.answer(request)
  const [api, etcd] = [await listen(t, 'apiserver', 'ca', answer), await listen(t, 'etcd/server', 'etcd/ca', answer)]
  const host = await hostWith(t, {
    ...CONTROL_PLANE,
    [API_MANIFEST]: CONTROL_PLANE[API_MANIFEST].replaceAll('6443', api),
    [ETCD_MANIFEST]: CONTROL_PLANE[ETCD_MANIFEST].replaceAll('2379', etcd),
  })
  const apply = async (...changes) => {
    for (const change of changes) await handlerFor(change).apply(change, host)
  }
  return { host, apply, write: store.write, url: `https://127.0.0.1:${api}`, etcdUrl: `https://127.0.0.1:${etcd}` }
}

async function listen(t, pair, ca, answer) {
  const pem = (name) => CONTROL_PLANE[`/etc/kubernetes/pki/${name}`]
  const tls = { cert: pem(`${pair}.crt`), key: pem(`${pair}.key`), ca: pem(`${ca}.crt`), requestCert: true }
  const server = createSecureServer({ ...tls, allowHTTP1: true }, async (request, response) => {
    const { pathname: path, searchParams: query } = new URL(request.url, 'https://localhost')
    const sent = await text(request)
    if (request.headers['content-type'] === 'application/grpc') return answerGrpc(response, answer({ path })[1])
    const [status, body] = answer({
      method: request.method,
      path,
      query,
      groups: request.socket.getPeerCertificate().subject?.O,
      type: request.headers['content-type'],
      body: sent && JSON.parse(sent),
    })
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

/** One counter for all objects, as etcd's revision is. */
function openStore(objects) {
  let revision = 0
  const write = (path, object) => {
    const metadata = { uid: objects[path]?.metadata?.uid ?? randomUUID(), ...object.metadata }
    return (objects[path] = { ...object, metadata: { ...metadata, resourceVersion: String(++revision) } })
  }
  const isStale = (path, preconditions) =>
    ['uid', 'resourceVersion'].some((key) => preconditions?.[key] && preconditions[key] !== objects[path].metadata[key])

  function answer({ method, path, body }) {
    if (method === 'POST' && path.endsWith('/eviction')) {
      return answer({ method: 'DELETE', path: dirname(path), body: body.deleteOptions })
    }
    if (method === 'POST') {
      const key = `${path}/${body.metadata.name}`
      if (objects[key]) return [409, { reason: 'AlreadyExists', message: 'exists' }]
      return [201, write(key, body)]
    }
    if (!objects[path]) return [404, { message: 'not found' }]
    // What a test has put there gets its version now.
    if (objects[path].metadata && !objects[path].metadata.resourceVersion) write(path, objects[path])
    if (method === 'GET') return [200, objects[path]]
    if (method !== 'PUT' && method !== 'DELETE') return [405, { message: `the fake has no ${method}` }]
    // Without a version a write is unconditional, as it is for most real resources.
    if (isStale(path, method === 'PUT' ? body.metadata : body?.preconditions)) {
      return [409, { reason: 'Conflict', message: 'the object has been modified' }]
    }
    return [200, method === 'PUT' ? write(path, body) : { deleted: delete objects[path] }]
  }
  return { answer, write }
}
