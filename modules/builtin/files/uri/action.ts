import type { Action } from '#controller/run/executor/action.ts'
import { rememberCredentials } from '../credentials.ts'
import { onlyReads } from './methods.ts'
import * as specs from './spec.ts'

export const uri: Action<typeof specs.uri> = (args, context) => {
  rememberCredentials(args)
  // It may go to a service that only the real run will have started.
  if (context.check && onlyReads(args.method) && !args.dest) {
    return { result: { skipped: true, msg: 'A preview does not send this request.' } }
  }
  return context.call(specs.uri, args)
}
