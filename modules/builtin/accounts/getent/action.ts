import type { Action } from '#controller/run/executor/action.ts'
import { rememberSecret } from '#controller/secrets/index.ts'
import * as specs from './spec.ts'

/** As crypt(3) writes them. No secret name would give these away. */
const HASHES = /\$\w+\$[^":]+/g

export const getent: Action<typeof specs.getent> = async (args, context) => {
  const reply = await context.call(specs.getent, args)
  rememberSecret(JSON.stringify(reply.result).match(HASHES))
  return reply
}
