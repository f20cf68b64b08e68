import t from 'tap'
import { openEtcd } from '#agent/clients/etcd.ts'
import { handlerFor } from '#agent/journal/handlers.ts'
import { httpRequest } from '#agent/os/http.ts'
import { startWebhook } from '../../support/webhook.ts'
import { fakeCluster } from './fake-cluster.ts'

const CHANGES = [
  [{ kind: 'etcd-member-update', id: '1', peerUrls: ['https://new'] }, [{ ID: '1', peerURLs: ['https://new'] }]],
  [{ kind: 'etcd-member-remove', id: '1' }, []],
]

/** Gives how often the change was sent. The first time there is no answer, and it takes effect only if `committed`. */
async function sendUnanswered(t, change, after, committed) {
  const silent = await startWebhook(t, ['hang'])
  let [members, sent] = [[{ ID: '1', peerURLs: ['https://old'] }], 0]
  const ask = async (url) => {
    if (!url.endsWith('/list')) {
      if (++sent > 1 || committed) members = after
      if (sent === 1) return httpRequest(silent.url, { method: 'POST', json: {}, seconds: 0.01 })
    }
    return { status: 200, body: JSON.stringify({ members }) }
  }
  const { host } = await fakeCluster(t)
  await handlerFor(change).apply(change, { ...host, etcd: () => openEtcd(host.files, ask) })
  return sent
}

for (const [change, after] of CHANGES) {
  t.test(`${change.kind} that etcd does not answer`, async (t) => {
    t.equal(await sendUnanswered(t, change, after, false), 2, 'is sent again if it was lost')
    t.equal(await sendUnanswered(t, change, after, true), 1, 'and is not if it took effect')
  })
}

t.test('etcd-disarm', async (t) => {
  const change = { kind: 'etcd-disarm', id: '2', alarm: 'CORRUPT' }
  const { host } = await fakeCluster(t)
  const disarm = async (...refusals) => {
    const sent = []
    const ask = async (_, { json }) => {
      const message = refusals[sent.push(json) - 1]
      return { status: message ? 503 : 200, body: JSON.stringify({ message }) }
    }
    await handlerFor(change).apply(change, { ...host, etcd: () => openEtcd(host.files, ask) })
    return sent
  }
  const request = { action: 'DEACTIVATE', alarm: 'CORRUPT', memberID: '2' }
  const lost = 'etcdserver: request timed out, possibly due to previous leader failure'
  t.same(await disarm(lost), [request, request], 'is sent again after an election')
  await t.rejects(disarm('etcdserver: permission denied'), /permission denied/, 'and fails if etcd refuses it')
})
