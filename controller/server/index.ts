import fastify, { type FastifyError, type FastifyInstance, type FastifyReply, type FastifyRequest } from 'fastify'
import { isError, messageWithPlace, NodemendError } from '#lib/errors.ts'
import { listKnownBackups } from '../backups/folders.ts'
import { CONTENT_POLICY, renderPage } from '../report/html/render.ts'
import { backupMetricsText, metricsText } from '../report/metrics.ts'
import { OUTCOMES } from '../report/model/ending.ts'
import { maskText } from '../secrets/index.ts'
import { readEvents } from '../store/history.ts'
import { bringsToken, namesLoopback } from './access.ts'
import { overviewPage } from './overview.ts'
import { runPage, runsPage } from './run-pages.ts'
import { pageOfRuns, publicRecord, readDriftHistory, requireRun, requireVerdict } from './stored.ts'
import type { RunQuery } from './stored.ts'
import { readWatches } from './watches.ts'

const HEADERS = {
  'content-security-policy': `${CONTENT_POLICY}; frame-ancestors 'none'`,
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
  'cache-control': 'no-store',
}

const NOT_LOOPBACK =
  'Without a token, this server answers only to the names of loopback. Behind a proxy, start it with --token-file.'

const RUN_QUERY = {
  schema: {
    querystring: {
      type: 'object',
      properties: {
        before: { type: 'string' },
        kind: { enum: ['all', 'runs', 'checks'] },
        outcome: { enum: ['any', ...Object.keys(OUTCOMES)] },
        limit: { type: 'integer', minimum: 1, maximum: 500 },
      },
    },
  },
}

type Named = { Params: { name: string } }
type Listing = { Querystring: RunQuery }

/** Reads the state folder at each request, and writes nothing. */
export function buildServer({ token }: { token?: string }): FastifyInstance {
  const server = fastify({ forceCloseConnections: true, requestTimeout: 30_000 })
  server.addHook('onRequest', async (request, reply) => {
    reply.headers(HEADERS)
    if (token === undefined && !namesLoopback(request.headers)) return refuse(request, reply, 403, NOT_LOOPBACK)
    if (token !== undefined && request.routeOptions.url !== '/healthz' && !bringsToken(request.headers, token)) {
      reply.header('www-authenticate', 'Basic realm="nodemend"')
      return refuse(request, reply, 401, 'Give the token as the password.')
    }
    if (request.method !== 'GET' && request.method !== 'HEAD')
      return refuse(request, reply.header('allow', 'GET, HEAD'), 405, 'This server is read-only.')
  })
  server.setNotFoundHandler((request, reply) => refuse(request, reply, 404, 'There is no such page.'))
  server.setErrorHandler((error: FastifyError | NodemendError, request, reply) => {
    const status = isError(error, 'unknown-run') ? 404 : ((error as FastifyError).statusCode ?? 500)
    const hint = error instanceof NodemendError ? error.hint : undefined
    return refuse(request, reply, status, maskText([messageWithPlace(error), hint].filter(Boolean).join(' ')))
  })
  // Templates are compiled at their first use, and no visitor should wait for that. fastify passes over a failure here.
  server.addHook('onListen', async () => void overviewPage('./'))
  addPages(server)
  addApi(server)
  return server
}

function addPages(server: FastifyInstance): void {
  server.get('/', (request, reply) => sendPage(reply, overviewPage(rootOf(request))))
  server.get<Named>('/watches/:name', (request, reply) =>
    sendPage(reply, overviewPage(rootOf(request), requireVerdict(request.params.name).watch)),
  )
  server.get<Listing>('/runs', RUN_QUERY, (request, reply) => sendPage(reply, runsPage(rootOf(request), request.query)))
  server.get<Named>('/runs/:name', (request, reply) =>
    sendPage(reply, runPage(rootOf(request), requireRun(request.params.name))),
  )
}

function addApi(server: FastifyInstance): void {
  server.get('/healthz', (_request, reply) => reply.send('ok\n'))
  server.get('/metrics', (_request, reply) => {
    const { watches, unreadable } = readWatches()
    const verdicts = watches.map(({ verdict }) => verdict)
    const text = metricsText(verdicts, unreadable) + backupMetricsText(listKnownBackups())
    return reply.type('text/plain; version=0.0.4; charset=utf-8').send(text)
  })
  server.get('/api/watches', async () => {
    const { watches, faults } = readWatches()
    return { watches: watches.map(({ verdict }) => verdict), faults }
  })
  server.get<Named>('/api/watches/:name', async ({ params: { name } }) => ({
    ...requireVerdict(name),
    ...readDriftHistory(name),
  }))
  server.get<Listing>('/api/runs', RUN_QUERY, async ({ query }) => {
    const page = pageOfRuns(query)
    return { ...page, runs: page.runs.map(publicRecord) }
  })
  server.get<Named>('/api/runs/:name', async ({ params: { name } }) => ({
    ...publicRecord(requireRun(name)),
    events: readEvents(name),
  }))
}

function refuse(request: FastifyRequest, reply: FastifyReply, status: number, message: string): FastifyReply {
  reply.code(status)
  if (request.url.startsWith('/api/')) return reply.send({ error: message })
  return sendPage(reply, renderPage('error', { title: `Error ${status}`, message }, rootOf(request)))
}

/** Links are relative, so that they hold below any path that a proxy gives the server. A proxy may also name that path. */
function rootOf({ url, headers }: FastifyRequest): string {
  const prefix = /^(?:\/[\w.~%-]+)+(?=\/?$)/.exec(String(headers['x-forwarded-prefix']))?.[0]
  if (prefix) return `${prefix}/`
  return '../'.repeat(url.split('?')[0]!.split('/').slice(2).length) || './'
}

function sendPage(reply: FastifyReply, html: string): FastifyReply {
  return reply.type('text/html; charset=utf-8').send(html)
}
