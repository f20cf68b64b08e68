import { once } from 'node:events'
import { createServer } from 'node:http'
import { syncBuiltinESMExports } from 'node:module'
import timers from 'node:timers/promises'
import t from 'tap'
import { openKubeApi } from '#agent/clients/kube-api.ts'
import { handlerFor } from '#agent/journal/handlers.ts'
import { httpRequest } from '#agent/os/http.ts'
import { CONTROL_PLANE, hostWith } from './fake-cluster.ts'

const NODE = '/api/v1/nodes/w1'
let pauses = []
timers.setTimeout = async (pause) => void pauses.push(pause)
syncBuiltinESMExports()

/** The server first answers with 429, once for each of these values of Retry-After. */
async function throttled(t, ...retryAfters) {
  pauses = []
  const server = createServer((_, response) => {
    if (retryAfters.length === 0) return response.end('{"items":["a"]}')
    const seconds = retryAfters.shift()
    response.writeHead(429, seconds ? { 'Retry-After': seconds } : {}).end('Too many requests, please try again later.')
  })
  t.teardown(() => server.close())
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const host = await hostWith(t, CONTROL_PLANE)
  const api = openKubeApi(host.files, (_, options) => httpRequest(`http://127.0.0.1:${server.address().port}`, options))
  return { api, apply: (change) => handlerFor(change).apply(change, { ...host, api: () => api }) }
}

t.test('a throttled read is asked again, after the pause that the server names', async (t) => {
  t.same(await (await throttled(t, 2, 1)).api.get(NODE), { items: ['a'] })
  t.same(pauses, [2000, 1000])
  t.same(await (await throttled(t, 0, 0, 0)).api.list('/api/v1/pods'), ['a'])
  t.same(pauses, [100, 100, 200])
})

t.test('a read gives up in the end, with the cause', async (t) => {
  await t.rejects((await throttled(t, 4, 4, 4)).api.get(NODE), {
    code: 'api-error',
    message: /429/,
    hint: /overloaded/,
  })
  t.same(pauses, [4000, 4000])
})

t.test('a write is left to its caller, which keeps the pause too', async (t) => {
  await t.rejects((await throttled(t, 1)).api.post('/eviction', {}), { status: 429 })
  await (await throttled(t, 3, 600)).apply({ kind: 'api-delete', path: NODE })
  t.same(pauses, [3000, 10_000])
})
