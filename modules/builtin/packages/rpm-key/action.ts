import type { Action } from '#controller/run/executor/action.ts'
import { rememberCredentials } from '../../files/credentials.ts'
import * as specs from './spec.ts'

export const rpmKey: Action<typeof specs.rpmKey> = (args, context) => {
  rememberCredentials({ url: args.key })
  return context.call(specs.rpmKey, args)
}
