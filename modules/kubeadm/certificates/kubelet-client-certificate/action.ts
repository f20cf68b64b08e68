import type { Action } from '#controller/run/executor/action.ts'
import { searchHosts } from '../sign-certificates/find-signer.ts'
import * as specs from './spec.ts'

export const signKubeletRenewal: Action<typeof specs.signKubeletRenewal> = async (args, context) => {
  const own = await context.call(specs.signKubeletRenewal, args)
  let { certificate } = own.result
  // A host refuses what its own copy of the CA did not issue, and may have none.
  if (certificate || (own.error && own.error.code !== 'refused')) return own
  const sent = { ...args, hasValidCa: !own.error }
  await searchHosts(
    context,
    () => !certificate,
    async (host) => {
      const signed = (await context.readOn(host, specs.signKubeletRenewal, sent)).certificate
      certificate ??= signed
      return Boolean(signed)
    },
  )
  return certificate ? { result: { certificate } } : own
}
