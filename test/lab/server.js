// Answers http://HOST/PATH with the file RUN/www/HOST/PATH. It runs in the lab's network; see repository.sh.
import { once } from 'node:events'
import { createReadStream, statSync, writeFileSync } from 'node:fs'
import http from 'node:http'
import { join } from 'node:path'

const run = process.argv[2]

function answer(request, response) {
  const [path] = request.url.split('?')
  const file = join(run, 'www', join('/', request.headers.host ?? '', decodeURIComponent(path)))
  const found = statSync(file, { throwIfNoEntry: false })
  console.log(found?.isFile() ? 200 : 404, request.headers.host, request.url)
  if (!found?.isFile()) return response.writeHead(404).end()
  response.writeHead(200, { 'Content-Length': found.size, 'Last-Modified': found.mtime.toUTCString() })
  createReadStream(file).pipe(response)
}

await once(http.createServer(answer).listen(80, '10.213.0.1'), 'listening')
writeFileSync(join(run, 'server.pid'), String(process.pid))
