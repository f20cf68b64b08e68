import fastify, { type FastifyError, type FastifyInstance, type FastifyReply, type FastifyRequest } from 'fastify'
import { isError, messageWithPlace, NodemendError } from '#lib/errors.ts'
import { listKnownBackups } from '../backups/folders.ts'
import { CONTENT_POLICY, renderPage } from '../report/html/render.ts'
import { backupMetricsText, metricsText } from '../report/metrics.ts'
import { maskText } from '../secrets/index.ts'
import { readEvents } from '../store/history.ts'
import { bringsToken, namesLoopback } from './access.ts'
import { overviewPage, runPage, runsPage } from './pages.ts'
import { latestVerdicts, pageOfRuns, publicRecord, readDriftHistory, requireRun, requireVerdict } from './stored.ts'
import type { RunQuery } from './stored.ts'

const HEADERS = {
  'content-security-policy': `${CONTENT_POLICY}; frame-ancestors 'none'`,
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
  'cache-control': 'no-store',
}

const RUN_QUERY = {
  schema: {
    querystring: {
      type: 'object',
      properties: {
        before: { type: 'string' },
        kind: { enum: ['all', 'runs', 'checks'] },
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
    if (token === undefined && !namesLoopback(request.headers))
      return refuse(request, reply, 403, 'Without a token, this server answers only to the names of loopback.')
    if (token !== undefined && request.url !== '/healthz' && !bringsToken(request.headers, token)) {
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
  server.addHook('onListen', async () => void overviewPage())
  addPages(server)
  addApi(server)
  return server
}

function addPages(server: FastifyInstance): void {
  server.get('/', (_request, reply) => sendPage(reply, overviewPage()))
  server.get<Named>('/watches/:name', ({ params }, reply) => sendPage(reply, overviewPage(requireVerdict(params.name))))
  server.get<Listing>('/runs', RUN_QUERY, ({ query }, reply) => sendPage(reply, runsPage(query)))
  server.get<Named>('/runs/:name', ({ params }, reply) => sendPage(reply, runPage(requireRun(params.name))))
}

function addApi(server: FastifyInstance): void {
  server.get('/healthz', (_request, reply) => reply.send('ok\n'))
  server.get('/metrics', (_request, reply) => {
    const { verdicts, unreadable } = latestVerdicts()
    const text = metricsText(verdicts, unreadable) + backupMetricsText(listKnownBackups())
    return reply.type('text/plain; version=0.0.4; charset=utf-8').send(text)
  })
  server.get('/api/watches', async () => {
    const { verdicts, faults } = latestVerdicts()
    return { watches: verdicts, faults }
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

function refuse({ url }: FastifyRequest, reply: FastifyReply, status: number, message: string): FastifyReply {
  reply.code(status)
  if (url.startsWith('/api/')) return reply.send({ error: message })
  return sendPage(reply, renderPage('error', { title: `Error ${status}`, served: true, message }))
}

function sendPage(reply: FastifyReply, html: string): FastifyReply {
  return reply.type('text/html; charset=utf-8').send(html)
}
