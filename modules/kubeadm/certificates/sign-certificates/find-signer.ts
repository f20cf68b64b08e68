// The search for a host that has the CA key which the task's host lacks.
import type { Inventory } from '#controller/inventory/index.ts'
import type { Action, ActionContext } from '#controller/run/executor/action.ts'
import { isError, NodemendError } from '#lib/errors.ts'
import { inParallel } from '#lib/parallel.ts'
import type { Signing, Unsigned } from '#protocol/signing.ts'
import type { ArgsOf, StepSpec } from '#protocol/spec.ts'
import { signCertificates } from './spec.ts'

/** Only says where to look first. */
const LIKELY_GROUP = /control|master|etcd/i
const AT_ONCE = 20

/** The hosts that have signed before. */
const signers = new WeakMap<Inventory, Set<string>>()

type Reissuing = StepSpec<{}, Signing, Unsigned>

/** The action of a module that reissues certificates. `namesIn` gives the names that the task may add to one. */
export function withSignatures<S extends Reissuing>(spec: S, namesIn: (args: ArgsOf<S>) => string[]): Action<S> {
  return async (args, context) => {
    const own = await context.call<Reissuing>(spec, { ...args, ask: true })
    const all = own.result.signing_requests
    if (!all) return own
    const signed: Record<string, string> = {}
    const open = () => all.filter(({ id }) => !Object.hasOwn(signed, id))
    const failures = await searchHosts(
      context,
      () => open().length > 0,
      async (host) => {
        const answer = await context.readOn(host, signCertificates, { requests: open(), allowed: namesIn(args) })
        Object.assign(signed, answer.signed)
        return Object.keys(answer.signed ?? {}).length > 0
      },
    )
    const refusal = failures.find((error) => isError(error, 'refused'))
    if (refusal && open().length > 0) throw refusal
    return context.call<Reissuing>(spec, { ...args, signed })
  }
}

/** Asks the hosts of the inventory, the likeliest first, while something is missing. `ask` says whether one has signed. */
export async function searchHosts(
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
