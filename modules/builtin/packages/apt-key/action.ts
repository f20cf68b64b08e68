import type { Action } from '#controller/run/executor/action.ts'
import { rememberCredentials } from '../../files/credentials.ts'
import * as specs from './spec.ts'

export const aptKey: Action<typeof specs.aptKey> = (args, context) => {
  rememberCredentials({ url: args.url ?? '' })
  return context.call(specs.aptKey, args)
}
