import type { Action } from '#controller/run/executor/action.ts'
import { rememberSecret } from '#controller/secrets/index.ts'
import { rememberCredentials } from '../../files/credentials.ts'
import * as specs from './spec.ts'

export const yumRepository: Action<typeof specs.yumRepository> = (args, context) => {
  rememberSecret([args.password, args.proxy_password])
  for (const url of [args.proxy ?? '', ...(args.baseurl ?? [])]) rememberCredentials({ url })
  return context.call(specs.yumRepository, args)
}
