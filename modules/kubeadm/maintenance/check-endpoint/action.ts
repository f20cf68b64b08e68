import type { Action } from '#controller/run/executor/action.ts'
import { whoDependsOn } from '../../other-hosts.ts'
import * as specs from './spec.ts'

export const checkEndpoint: Action<typeof specs.checkEndpoint> = async (args, context) => {
  const own = await context.call(specs.checkEndpoint, { ...args, ask: true })
  const addresses = own.result.addresses
  return addresses ? context.call(specs.checkEndpoint, { ...args, ...(await whoDependsOn(context, addresses)) }) : own
}
