// `serve --bind` behind a reverse proxy that gives it a path of its own.
import { once } from 'node:events'
import { createServer, request } from 'node:http'
import { join } from 'node:path'
import t from 'tap'
import { decode } from '../../support/page-text.ts'
import { storeSampleHistory, useScratchState } from '../../support/sample-history.ts'
import { startServing } from '../../support/serving.ts'
import { storeCheck } from '../../support/sample-fleet.ts'
import { scratch } from '../../support/tree.ts'

const TOKEN = 'sixteen-letters-or-more'
const PREFIX = '/ops/nodemend'
const LOGIN = { headers: { authorization: `Basic ${btoa(`me:${TOKEN}`)}` } }
const FORWARDED = { host: 'ops.example', 'x-forwarded-host': 'ops.example', 'x-forwarded-proto': 'https' }

/** It takes the prefix off each path, as nginx does with `proxy_pass http://ADDRESS/`. */
async function startProxy(t, upstream: string, headers = {}): Promise<string> {
  const proxy = createServer((from, to) => {
    if (!from.url.startsWith(PREFIX)) return void to.writeHead(502).end()
    const target = upstream + from.url.slice(PREFIX.length).replace(/^\//, '')
    const pass = (answer) => answer.pipe(to.writeHead(answer.statusCode, answer.headers))
    from.pipe(request(target, { headers: { ...from.headers, ...headers }, agent: false }, pass))
  })
  await once(proxy.listen(0, '127.0.0.1'), 'listening')
  t.teardown(() => proxy.close().closeAllConnections())
  return `http://127.0.0.1:${proxy.address().port}${PREFIX}`
}

/** Follows every link as a browser would. Gives the status of each address. */
async function crawl(start: string): Promise<Map<string, number>> {
  const statuses = new Map([[start, 0]])
  for (const address of statuses.keys()) {
    const response = await fetch(address, LOGIN)
    statuses.set(address, response.status)
    for (const [, href] of (await response.text()).matchAll(/<a [^>]*href="([^#"]+)"/g)) {
      const target = new URL(decode(href), address).href
      if (!statuses.has(target)) statuses.set(target, 0)
    }
  }
  return statuses
}

t.test('behind a proxy', async (t) => {
  useScratchState(t)
  const { repair } = storeSampleHistory({ checks: 1 })
  storeCheck()
  const { url, stop } = await startServing(
    '--bind=127.0.0.1',
    `--token-file=${join(scratch(t, { token: TOKEN }), 'token')}`,
  )
  t.teardown(stop)

  const plain = await startProxy(t, url, FORWARDED)
  const naming = await startProxy(t, url, { ...FORWARDED, 'x-forwarded-prefix': PREFIX })
  for (const [base, start] of [
    [plain, `${plain}/no/such/page`],
    [naming, naming],
  ]) {
    const statuses = await crawl(start)
    const broken = [...statuses].filter(([, status]) => status !== 200)
    t.same(broken, base === plain ? [[start, 404]] : [], 'every link stays below the prefix')
    for (const path of ['/', '/metrics', '/api/watches', '/watches/fleet', `/runs/${repair}`])
      t.ok(statuses.has(base + path), path)
  }

  const refused = await fetch(`${plain}/runs`)
  t.same([refused.status, refused.headers.get('www-authenticate')], [401, 'Basic realm="nodemend"'])
  t.equal((await fetch(`${plain}/metrics`, { headers: { authorization: `Bearer ${TOKEN}` } })).status, 200)
  t.equal(await (await fetch(`${plain}/healthz?from=proxy`)).text(), 'ok\n')

  const elsewhere = await startProxy(t, url, { 'x-forwarded-prefix': '//elsewhere.example' })
  t.notMatch(await (await fetch(`${elsewhere}/`, LOGIN)).text(), 'elsewhere', 'a prefix is only a path')
})
