import type { Action } from '#controller/run/executor/action.ts'
import { refuse } from '#lib/errors.ts'
import * as specs from './spec.ts'

export const addressMove: Action<typeof specs.addressMove> = async (args, { call, clientFor, worker }) => {
  const reply = await call(specs.addressMove, args)
  const { about, ...result } = reply.result
  if (result.move && clientFor(worker).target.connection === 'local')
    refuse('A new address is confirmed by a login, and this host has a local connection', 'Reach it over SSH.')
  return { ...reply, result, message: about }
}
