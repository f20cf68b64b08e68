import t from 'tap'
import { openEtcd } from '../../../agent/host/etcd.ts'
import { httpRequest } from '../../../agent/host/http.ts'
import { kindOf } from '../../../agent/journal/kinds/index.ts'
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
  await kindOf(change).apply(change, { ...host, etcd: () => openEtcd(host.files, ask) })
  return sent
}

for (const [change, after] of CHANGES) {
  t.test(`${change.kind} that etcd does not answer`, async (t) => {
    t.equal(await sendUnanswered(t, change, after, false), 2, 'is sent again if it was lost')
    t.equal(await sendUnanswered(t, change, after, true), 1, 'and is not if it took effect')
  })
}
