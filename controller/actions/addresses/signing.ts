// The modules that reissue certificates, and the search for a host that has the key which theirs lacks.
import type { AddressMapping } from '../../../protocol/address-mapping.ts'
import type { Dict } from '../../../protocol/data.ts'
import { isError, NodemendError } from '../../../protocol/errors.ts'
import type * as specs from '../../../protocol/modules/addresses.ts'
import type { SigningRequest } from '../../../protocol/signing.ts'
import type { Inventory } from '../../inventory/index.ts'
import { inParallel } from '../../run/fleet.ts'
import type { Action, ActionContext, Actions } from '../action.ts'

/** Only says where to look first. */
const LIKELY_GROUP = /control|master|etcd/i
const AT_ONCE = 20

/** The hosts that have signed before. */
const signers = new WeakMap<Inventory, Set<string>>()

const signKubeletRenewal: Action<typeof specs.signKubeletRenewal> = async (args, context) => {
  const own = await context.call('sign_kubelet_renewal', args)
  let { certificate } = own.result
  // A host refuses what its own copy of the CA did not issue, and may have none.
  if (certificate || (own.error && own.error.code !== 'refused')) return own
  await searchHosts(
    context,
    () => !certificate,
    async (host) => {
      const signed = (await context.readOn(host, 'sign_kubelet_renewal', args)).certificate
      certificate ??= signed
      return Boolean(signed)
    },
  )
  return certificate ? { result: { certificate } } : own
}

export const signingActions: Actions = {
  check_address_change: signing('check_address_change', namesInMapping),
  addresses_in_certificates: signing('addresses_in_certificates', namesInMapping),
  api_server_sans: signing('api_server_sans', ({ sans }: { sans: string[] }) => sans),
  renew_certificates: signing('renew_certificates', () => []),
  sign_kubelet_renewal: signKubeletRenewal,
}

/** `namesIn` gives the names that the task may add to a certificate. */
function signing<Args extends Dict>(module: string, namesIn: (args: Args) => string[]) {
  return async (args: Args, context: ActionContext) => {
    const own = await context.call(module, { ...args, ask: true })
    const all = own.result.signing_requests as SigningRequest[] | undefined
    if (!all) return own
    const signed: Record<string, string> = {}
    const open = () => all.filter(({ id }) => !Object.hasOwn(signed, id))
    const failures = await searchHosts(
      context,
      () => open().length > 0,
      async (host) => {
        const answer = await context.readOn(host, 'sign_certificates', { requests: open(), allowed: namesIn(args) })
        Object.assign(signed, answer.signed)
        return Object.keys(answer.signed ?? {}).length > 0
      },
    )
    const refusal = failures.find((error) => isError(error, 'refused'))
    if (refusal && open().length > 0) throw refusal
    return context.call(module, { ...args, signed })
  }
}

function namesInMapping({ mapping: { pairs, endpoint } }: { mapping: AddressMapping }): string[] {
  return [
    ...pairs.flatMap(({ from, to }) => [from, to]),
    ...(endpoint ? [endpoint.to.replace(/^\[|\]?:\d+$/g, '')] : []),
  ]
}

/** Asks the hosts of the inventory, the likeliest first, while something is missing. `ask` says whether one has signed. */
async function searchHosts(
  { inventory }: ActionContext,
  isMissing: () => boolean,
  ask: (host: string) => Promise<boolean>,
): Promise<NodemendError[]> {
  const known = signers.get(inventory) ?? new Set()
  signers.set(inventory, known)
  const likely = inventory.groupNames().flatMap((group) => (LIKELY_GROUP.test(group) ? inventory.hostsOf(group) : []))
  const asked = new Set<string>()
  const failures: NodemendError[] = []
  for (const hosts of [[...known], likely, inventory.hostNames]) {
    await inParallel(hosts, AT_ONCE, async (host) => {
      if (asked.has(host) || !isMissing()) return
      asked.add(host)
      try {
        if (await ask(host)) known.add(host)
      } catch (error) {
        if (!(error instanceof NodemendError)) throw error
        failures.push(error)
      }
    })
  }
  return failures
}
