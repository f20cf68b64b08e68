import { readUpTo } from '#controller/files/disk.ts'
import { LARGEST_FILE, readBytes } from '#controller/files/text.ts'
import type { Action } from '#controller/run/executor/action.ts'
import { rememberCredentials } from '../credentials.ts'
import * as specs from './spec.ts'

export const unarchive: Action<typeof specs.unarchive> = (args, context) => {
  if (args.remote_src || args.copy === false) {
    rememberCredentials({ url: args.src })
    return context.call(specs.unarchive, args)
  }
  const path = context.findFile('files', args.src)
  const body = context.offer(args.decrypt ? readBytes(path) : readUpTo(path, LARGEST_FILE))
  return context.call(specs.unarchive, { ...args, body })
}
