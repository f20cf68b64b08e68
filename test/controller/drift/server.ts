import { join } from 'node:path'
import t from 'tap'
import { storeVerdict } from '#controller/drift/store.ts'
import { tokenFor } from '#controller/server/access.ts'
import { buildServer } from '#controller/server/index.ts'
import { storeSampleHistory, useScratchState } from '../../support/sample-history.ts'
import { scratch, snapshot, writeTree } from '../../support/tree.ts'

const TOKEN = 'sixteen-letters-or-more'
const server = buildServer({})
const get = (url, headers = {}, to = server) => to.inject({ url, headers })

t.test('with nothing stored, it says what to run', async (t) => {
  useScratchState(t)
  t.match(await get('/'), { statusCode: 200, body: 'No drift check yet' })
})

t.test('it shows what is stored, as text, and writes nothing', async (t) => {
  const state = useScratchState(t)
  const { repair, verdict } = storeSampleHistory({ checks: 3, words: '<script>\u202e' })
  const before = snapshot(state)
  for (const url of ['/', '/watches/sample', `/runs/${verdict.run}`, `/runs/${repair}`]) {
    const { body, headers } = await get(url)
    t.match(body, '&lt;script&gt;\\u202e', url)
    t.notMatch(body, /<script|(?:src|href)="(?!\.\.?\/|#|data:)/)
    t.match(headers['content-security-policy'], "default-src 'none'")
  }
  t.match((await get('/metrics')).body, 'nodemend_drifts{watch="sample",host="worker2"} 1')
  t.match((await get('/api/watches/sample')).json(), { status: 'drift', history: { length: 3 } })
  const run = await get(`/api/runs/${repair}`)
  t.match(run.json(), { id: repair, events: [{ type: 'run' }] })
  t.notMatch(run.body, 'sample-login')

  const first = (await get('/api/runs?kind=checks&limit=2')).json()
  const second = (await get(`/api/runs?kind=checks&limit=2&before=${first.next}`)).json()
  t.same([first.total, first.runs[0].id, second.runs.length, second.next], [3, verdict.run, 1, undefined])
  t.same(snapshot(state), before)
})

t.test('the worst check comes first, unless it is no longer made', async (t) => {
  useScratchState(t)
  const { verdict } = storeSampleHistory({ checks: 1 })
  storeVerdict({ ...verdict, watch: 'by-hand', status: 'failed', time: '2020-01-01T00:00:00Z' })
  storeVerdict({ ...verdict, watch: 'calm', status: 'in-sync' })
  t.match((await get('/api/watches')).json().watches, [{ watch: 'sample' }, { watch: 'calm' }, { watch: 'by-hand' }])
})

t.test('a damaged file is named, and hides nothing else', async (t) => {
  const state = useScratchState(t)
  const { repair, verdict } = storeSampleHistory({ checks: 1 })
  const files = ['drift/broken/latest.json', 'drift/sample/history.jsonl', `runs/${repair}/run.json`]
  for (const damage of ['', '{"format":1,"verd', '[]\n', '{"format":1,"verdict":{}}\n{}\n']) {
    writeTree(join(state, 'nodemend'), Object.fromEntries(files.map((file) => [file, damage])))
    const { statusCode, body } = await get('/')
    t.same([statusCode, files.filter((file) => body.includes(file)), body.includes('Drifted')], [200, files, true])
    t.match(await get('/watches/broken'), { statusCode: 500, body: files[0] })
    t.match((await get('/api/watches/sample')).json(), { status: 'drift', faults: [files[1]] })
    t.match((await get('/api/runs')).json(), { runs: [{ id: verdict.run }], faults: [files[2]] })
    t.match((await get('/metrics')).body, /in_sync\{watch="broken"\} 0[^]*nodemend_drifts\{watch="sample"/)
  }
  writeTree(state, { [`nodemend/runs/${verdict.run}/events.jsonl`]: '{\n' })
  t.match(await get(`/runs/${verdict.run}`), { statusCode: 200, body: 'events.jsonl:1: stored state is damaged' })
})

t.test('what it refuses', async (t) => {
  useScratchState(t)
  const guarded = buildServer({ token: TOKEN })
  const cases = [
    [200, '/healthz', { host: '127.0.0.1:9000' }],
    [200, '/healthz', { host: '[::1]:9000' }],
    [403, '/', { host: 'rebound.example' }],
    [403, '/api/runs', { host: '127.0.0.1.example:8377' }],
    [404, '/runs/..%2Fdrift'],
    [404, '/api/watches/..%2F..'],
    [400, '/api/runs?limit=0'],
    [401, '/metrics', {}, guarded],
    [401, '/', { authorization: `Bearer ${TOKEN}x` }, guarded],
    [200, '/healthz', {}, guarded],
    [200, '/', { host: 'jump.example', authorization: `Bearer ${TOKEN}` }, guarded],
    [200, '/', { authorization: `Basic ${btoa(`anyone:${TOKEN}`)}` }, guarded],
  ]
  for (const [status, ...request] of cases) t.equal((await get(...request)).statusCode, status, request[0])
  t.match((await get('/', { host: 'ops.example' })).body, 'Behind a proxy, start it with --token-file.')
  t.equal((await server.inject({ method: 'DELETE', url: '/api/runs' })).statusCode, 405)
})

t.test('any address but loopback needs a good token', async (t) => {
  const dir = scratch(t, { good: `${TOKEN}\n`, short: 'abc' })
  t.equal(tokenFor('::1', undefined), undefined)
  t.equal(tokenFor('0.0.0.0', join(dir, 'good')), TOKEN)
  for (const address of ['0.0.0.0', '::', '192.0.2.1']) t.throws(() => tokenFor(address, undefined), /needs a token/)
  t.throws(() => tokenFor('0.0.0.0', join(dir, 'short')), /at least 16/)
})
