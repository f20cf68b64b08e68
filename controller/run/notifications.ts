import { NodemendError } from '../../protocol/errors.ts'
import { didYouMean } from '../../protocol/suggest.ts'
import { inParallel } from './fleet.ts'
import { leniently, textOf } from './keywords.ts'
import type { Link } from './link.ts'
import type { Batch, Handler, HostState, Run } from './state.ts'
import { taskScope } from './variables.ts'

/** In a preview: the handlers that only tasks of unknown outcome have notified, and why. */
const perhapsNotified = new WeakMap<HostState, Map<Handler, string>>()

/**
 * A task that changed something notifies its handlers. So does one that changed nothing, if a run before this one made
 * its change and never got to them.
 */
export function notifyHandlers(batch: Batch, host: HostState, names: string[], changed: boolean): void {
  for (const name of names) {
    const key = owedKey(batch.run, host, name)
    const creditor = batch.run.owed.get(key)
    if (!changed && !creditor) continue
    if (creditor && !batch.run.preview) noteDebts(batch, host, creditor, [key])
    const handlers = handlersFor(batch, host, name)
    for (const handler of handlers) perhapsNotified.get(host)?.delete(handler)
    batch.notified.set(host, new Set([...(batch.notified.get(host) ?? []), ...handlers]))
  }
}

/** For a task of which a preview cannot tell whether it changes anything. */
export function notifyPerhaps(batch: Batch, host: HostState, names: string[], task: string): void {
  const notified = batch.notified.get(host) ?? new Set()
  const reasons = perhapsNotified.get(host) ?? new Map<Handler, string>()
  for (const handler of names.flatMap((name) => handlersFor(batch, host, name))) {
    if (!notified.has(handler)) reasons.set(handler, `it runs only if "${task}" changes something`)
    batch.notified.set(host, notified.add(handler))
  }
  perhapsNotified.set(host, reasons)
}

/** Why a real run might not run this handler. */
export function mayNotBeNotified(host: HostState, handler: Handler): string | undefined {
  return perhapsNotified.get(host)?.get(handler)
}

/** How a notification is known on the host, until its handler has run. */
export function owedKey({ playbook }: Run, host: HostState, handler: string): string {
  return JSON.stringify([playbook.name, host.name, handler])
}

export function noteDebts({ debts }: Batch, host: HostState, link: Link, keys: string[]): void {
  const byLink = debts.get(host) ?? new Map<Link, Set<string>>()
  debts.set(host, byLink.set(link, new Set([...(byLink.get(link) ?? []), ...keys])))
}

/** Tells the hosts that their handlers have run. */
export async function payDebts({ run, debts }: Batch, hosts: HostState[]): Promise<void> {
  const payments = hosts.flatMap((host) => [...(debts.get(host) ?? [])])
  for (const host of hosts) debts.delete(host)
  await inParallel(payments, run.settings.forks, async ([link, keys]) => {
    for (const key of keys) run.owed.delete(key)
    // If this is lost, the next run repeats a handler, which is the safe side.
    await link.request('paid', { run: link.header, handlers: [...keys] }).catch(() => {})
  })
}

/** The last handler of that name, and all that listen for it. */
function handlersFor(batch: Batch, host: HostState, wanted: string): Handler[] {
  const namesOf = (handler: Handler) => {
    const rendered = () => textOf(handler.name, taskScope({ batch, vars: [] }, host.name, handler))
    const name = (handler.name.includes('{') && leniently(rendered)) || handler.name
    const role = handler.keywords.roles.at(-1)
    return role ? [name, `${role.name} : ${name}`] : [name]
  }
  const named = batch.handlers.findLast((handler) => namesOf(handler).includes(wanted))
  const listeners = batch.handlers.filter(({ listen }) => listen.includes(wanted))
  const distinct = listeners.filter(
    (handler) => !handler.name || handler === listeners.findLast(({ name }) => name === handler.name),
  )
  if (named || distinct.length > 0) return named ? [named, ...distinct] : distinct
  throw new NodemendError('invalid-playbook', `No handler is called \`${wanted}\` or listens for it`, {
    hint: didYouMean(wanted, batch.handlers.flatMap(namesOf)),
  })
}
