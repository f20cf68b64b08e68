import { readBytes } from '#controller/files/text.ts'
import type { Action } from '#controller/run/executor/action.ts'
import { rememberCredentials } from '../credentials.ts'
import { onlyReads } from './methods.ts'
import { partsOf } from './multipart.ts'
import * as specs from './spec.ts'

export const uri: Action<typeof specs.uri> = (args, context) => {
  rememberCredentials(args)
  // It may go to a service that only the real run will have started.
  if (context.check && onlyReads(args.method) && !args.dest) {
    return { result: { skipped: true, msg: 'A preview does not send this request.' } }
  }
  if (args.remote_src) return context.call(specs.uri, args)
  const parts = args.body_format === 'form-multipart' && !args.src ? partsOf(args.body) : []
  const names = [
    args.src ?? [],
    parts.flatMap(({ filename, content }) => (content === undefined ? filename! : [])),
  ].flat()
  const offer = (name: string) => [name, context.offer(readBytes(context.findFile('files', name)))] as const
  return context.call(specs.uri, { ...args, offered: Object.fromEntries(names.map(offer)) })
}
