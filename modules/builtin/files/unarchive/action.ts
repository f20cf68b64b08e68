import { readBytes } from '#controller/files/text.ts'
import type { Action } from '#controller/run/executor/action.ts'
import { rememberCredentials } from '../credentials.ts'
import * as specs from './spec.ts'

export const unarchive: Action<typeof specs.unarchive> = (args, context) => {
  if (args.remote_src || args.copy === false) {
    rememberCredentials({ url: args.src })
    return context.call(specs.unarchive, args)
  }
  return context.call(specs.unarchive, { ...args, body: context.offer(readBytes(context.findFile('files', args.src))) })
}
