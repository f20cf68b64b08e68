import { once } from 'node:events'
import type { AddressInfo } from 'node:net'
import { badUsage, errnoOf, messageOf } from '#lib/errors.ts'
import { Screen } from '../report/screen.ts'
import { bold, dim, styled } from '../report/text.ts'
import { isLoopback, tokenFor } from '../server/access.ts'
import { buildServer } from '../server/index.ts'

export async function serve({ port, bind, tokenFile }: { port: number; bind: string; tokenFile?: string }) {
  const server = buildServer({ token: tokenFor(bind, tokenFile) })
  const stopped = Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')])
  await server.listen({ port, host: bind }).catch((error: unknown) => {
    const hint = errnoOf(error) === 'EADDRINUSE' ? 'Choose another with --port.' : 'Check --bind and --port.'
    throw badUsage(`Cannot listen: ${messageOf(error)}`, hint)
  })
  const url = `http://${bind.includes(':') ? `[${bind}]` : bind}:${(server.server.address() as AddressInfo).port}/`
  const screen = new Screen()
  screen.print([['Serving the stored runs at ', bold(url), dim(' · Ctrl-C stops it')]])
  if (!isLoopback(bind))
    screen.printToStderr([
      [styled('yellow', 'warning '), 'This is plain HTTP: the token and the pages travel unencrypted.'],
    ])
  await stopped
  await server.close()
}
