import type { Action } from '#controller/run/executor/action.ts'
import { keepTrying, pause, secondsSince } from '../../keep-trying.ts'
import { ping } from '../ping/spec.ts'
import type * as specs from './spec.ts'

export const waitForConnection: Action<typeof specs.waitForConnection> = async (args, context) => {
  if (context.check || !context.live) return { result: { skipped: true } }
  const started = Date.now()
  await pause(args.delay, context)
  context.disconnect()
  const limits = { what: 'a connection', timeout: args.timeout, each: args.connect_timeout, pause: args.sleep }
  await keepTrying(context, limits, async () => {
    const { error } = await context.call(ping, { data: 'pong' }, { reconnect: false })
    return error?.message ?? true
  })
  return { result: { elapsed: secondsSince(started) } }
}
