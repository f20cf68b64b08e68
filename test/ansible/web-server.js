// What `{{ web }}` is for a case. It listens at the given address, and prints its URL.
import { readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'

const MODIFIED = 'Mon, 01 Jan 2024 12:00:00 GMT'
const HELLO_SHA256 = '5891b5b522d5df086d0ff0b110fbd9d21bb4fc7163af34d08286a2e846f6be03'
const JSON_TYPE = { 'content-type': 'application/json' }

const ROUTES = {
  '/hello.txt': ({ headers }) =>
    Date.parse(headers['if-modified-since']) >= Date.parse(MODIFIED) ? [304, ''] : [200, 'hello\n'],
  '/SHA256SUMS': () => [200, `${'0'.repeat(64)}  other.txt\n${HELLO_SHA256}  hello.txt\n`],
  '/bundle.tar.gz': () => [200, readFileSync(new URL('cases/files/bundle.tar.gz', import.meta.url))],
  '/attachment': () => [200, 'named\n', { 'content-disposition': 'attachment; filename="../named.txt"' }],
  '/moved': () => [302, '', { location: '/hello.txt' }],
  '/to-echo': () => [302, '', { location: '/echo' }],
  '/packed': () => [
    200,
    readFileSync(new URL('cases/files/bundle.tar.gz', import.meta.url)),
    { 'content-encoding': 'gzip' },
  ],
  '/parts': ({ headers }, body) => [200, body.replaceAll(/boundary="?([^"]+)/.exec(headers['content-type'])[1], '')],
  '/login': () => [200, '', { 'set-cookie': ['a=1; Expires=Fri, 01 Jan 2100 00:00:00 GMT', 'b=2'] }],
  '/health': () => [200, '{"healthy": true, "members": [1, 2]}', JSON_TYPE],
  '/private': ({ headers }) =>
    headers.authorization === `Basic ${btoa('visitor:open-sesame')}`
      ? [200, 'welcome\n']
      : [401, '', { 'www-authenticate': 'Basic realm="cases"' }],
  '/echo': ({ method, headers }, body) => {
    const sent = headers['content-type'] === 'application/json' ? JSON.parse(body) : body
    return [method === 'POST' ? 201 : 200, JSON.stringify({ method, sent, note: headers['x-note'] }), JSON_TYPE]
  },
}

const server = createServer(async (request, response) => {
  const route = ROUTES[request.url] ?? (() => [404, 'not here\n'])
  const [status, body, headers] = route(request, await text(request))
  const usual = { 'content-type': 'text/plain', 'content-length': Buffer.byteLength(body), connection: 'close' }
  response.writeHead(status, { ...usual, ...headers }).end(body)
})
server.listen(0, process.argv[2], () => console.log(`http://${process.argv[2]}:${server.address().port}`))
