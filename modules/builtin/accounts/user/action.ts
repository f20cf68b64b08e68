import type { Action } from '#controller/run/executor/action.ts'
import { rememberSecret } from '#controller/secrets/index.ts'
import * as specs from './spec.ts'

export const user: Action<typeof specs.user> = async (args, context) => {
  rememberSecret([args.password?.replace(/^[!*]+/, ''), args.ssh_key_passphrase])
  const account = await context.call(specs.user, args)
  if (account.error || args.state === 'absent' || !args.generate_ssh_key) return account
  const key = await context.call(specs.userSshKey, args)
  return {
    ...key,
    result: { ...account.result, ...key.result, changed: account.result.changed || key.result.changed },
    changes: [...account.changes, ...key.changes],
    warnings: [...(account.warnings ?? []), ...(key.warnings ?? [])],
  }
}
