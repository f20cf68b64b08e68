import { onlyReads } from '../../../protocol/http-methods.ts'
import type * as specs from '../../../protocol/modules/files/web.ts'
import type { Action } from '../action.ts'
import { rememberCredentials } from './credentials.ts'

export const getUrl: Action<typeof specs.getUrl> = (args, context) => {
  rememberCredentials(args)
  return context.call('get_url', args)
}

export const uri: Action<typeof specs.uri> = (args, context) => {
  rememberCredentials(args)
  // It may ask after a service that only the real run will have started.
  if (context.check && onlyReads(args.method) && !args.dest) {
    return { result: { skipped: true, msg: 'A preview does not send this request.' } }
  }
  return context.call('uri', args)
}
