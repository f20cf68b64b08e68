import type { Action } from '#controller/run/executor/action.ts'
import { rememberCredentials } from '../credentials.ts'
import * as specs from './spec.ts'

export const getUrl: Action<typeof specs.getUrl> = (args, context) => {
  rememberCredentials(args)
  return context.call(specs.getUrl, args)
}
