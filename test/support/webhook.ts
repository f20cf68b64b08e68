import { once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'

/** A webhook on loopback. It answers with the given statuses in turn, `hang` being none at all, and then with 200. */
export async function startWebhook(t, answers: (number | 'hang')[] = []) {
  const [posts, headers] = [[], []]
  const server = createServer(async (request, response) => {
    const answer = answers[posts.push(await json(request)) - 1] ?? 200
    headers.push(request.headers)
    if (answer !== 'hang') response.writeHead(answer, { location: '/elsewhere' }).end()
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  t.teardown(() => server.close().closeAllConnections())
  return { url: `http://127.0.0.1:${server.address().port}/secret-path`, posts, headers }
}
