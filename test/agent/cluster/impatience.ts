import { once } from 'node:events'
import { createServer } from 'node:http'
import t from 'tap'
import { impatient } from '#agent/os/http.ts'

t.test('a preview gives up on a slow server only if no answer can come, and then does not ask it again', async (t) => {
  const waiting = []
  const server = createServer((_, response) => waiting.push(response))
  t.teardown(() => server.close().closeAllConnections())
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const url = `http://127.0.0.1:${server.address().port}/`
  const ask = impatient()
  const answerLate = async () => void waiting[0].end('late')
  t.match(await ask(url, { seconds: 60, whyHopeless: answerLate }), { body: 'late' })
  const reason = /no answer in 1 s, and its etcd is gone/
  await t.rejects(ask(url, { seconds: 60, whyHopeless: async () => 'its etcd is gone' }), reason)
  await t.rejects(ask(url, { seconds: 60 }), reason)
  t.equal(waiting.length, 2)
})
