import type { Action } from '#controller/run/executor/action.ts'
import { rememberCredentials } from '../../files/credentials.ts'
import * as specs from './spec.ts'

export const deb822Repository: Action<typeof specs.deb822Repository> = (args, context) => {
  for (const url of [args.signed_by ?? '', ...(args.uris ?? [])]) rememberCredentials({ url })
  return context.call(specs.deb822Repository, args)
}
