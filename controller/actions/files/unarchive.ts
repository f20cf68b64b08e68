import type { unarchive as spec } from '../../../protocol/modules/files/transfer.ts'
import { readBytes } from '../../files/text.ts'
import type { Action } from '../action.ts'
import { rememberCredentials } from './credentials.ts'

export const unarchive: Action<typeof spec> = (args, context) => {
  if (args.remote_src || args.copy === false) {
    rememberCredentials({ url: args.src })
    return context.call('unarchive', args)
  }
  return context.call('unarchive', { ...args, body: context.offer(readBytes(context.findFile('files', args.src))) })
}
