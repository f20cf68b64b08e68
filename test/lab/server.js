// Answers http(s)://HOST/PATH with the file RUN/www/HOST/PATH. It runs in the lab's network; see repository.sh.
import { once } from 'node:events'
import { createReadStream, existsSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import http from 'node:http'
import https from 'node:https'
import { join } from 'node:path'

const ADDRESS = '10.213.0.1'
const run = process.argv[2]

/** A file or folder named `*` stands for every name that is missing beside it. */
function find(host, url) {
  const names = join('/', host, decodeURIComponent(url.split('?')[0])).split('/')
  return names.reduce((path, name) => join(path, existsSync(join(path, name)) ? name : '*'), join(run, 'www'))
}

function answer({ headers: { host = '' }, url }, response) {
  const file = find(host, url)
  const found = existsSync(file) && statSync(file)
  console.log(found && found.isFile() ? 200 : 404, host, url)
  if (!found || !found.isFile()) return response.writeHead(404).end()
  response.writeHead(200, {
    'Content-Type': url.includes('/manifests/')
      ? 'application/vnd.oci.image.manifest.v1+json'
      : 'application/octet-stream',
    'Content-Length': found.size,
    'Last-Modified': found.mtime.toUTCString(),
  })
  createReadStream(file).pipe(response)
}

const [key, cert] = ['server.key', 'server.crt'].map((name) => readFileSync(join(run, name)))
await once(http.createServer(answer).listen(80, ADDRESS), 'listening')
await once(https.createServer({ key, cert }, answer).listen(443, ADDRESS), 'listening')
writeFileSync(join(run, 'server.pid'), String(process.pid))
