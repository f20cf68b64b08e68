import { NodemendError } from '#lib/errors.ts'
import { inParallel } from '#lib/parallel.ts'
import { didYouMean } from '#lib/suggest.ts'
import type { AgentClient } from '../../agents/client.ts'
import { namesOf } from '../../playbook/names.ts'
import { leniently, textOf } from './keywords.ts'
import { playDefaultsOf } from './play-defaults.ts'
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
    const key = pendingKey(batch.run, host, name)
    const recordedOn = batch.run.inheritedHandlers.get(key)
    if (!changed && !recordedOn) continue
    if (recordedOn && !batch.run.preview) notePending(batch, host, recordedOn, [key])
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
export function pendingKey({ playbook }: Run, host: HostState, handler: string): string {
  return JSON.stringify([playbook.name, host.name, handler])
}

export function notePending({ pendingHandlers }: Batch, host: HostState, client: AgentClient, keys: string[]): void {
  const byClient = pendingHandlers.get(host) ?? new Map<AgentClient, Set<string>>()
  pendingHandlers.set(host, byClient.set(client, new Set([...(byClient.get(client) ?? []), ...keys])))
}

/** Tells the hosts that their handlers have run. */
export async function clearHandlers({ run, pendingHandlers }: Batch, hosts: HostState[]): Promise<void> {
  const pending = hosts.flatMap((host) => [...(pendingHandlers.get(host) ?? [])])
  for (const host of hosts) pendingHandlers.delete(host)
  await inParallel(pending, run.settings.forks, async ([client, keys]) => {
    for (const key of keys) run.inheritedHandlers.delete(key)
    // If this is lost, the next run repeats a handler, which is the safe side.
    await client.request('clear-handlers', { run: client.header, handlers: [...keys] }).catch(() => {})
  })
}

/** The last handler of that name, and all that listen for it. */
function handlersFor(batch: Batch, host: HostState, wanted: string): Handler[] {
  const answersOf = (handler: Handler) => {
    const rendered = () => textOf(handler.name, taskScope({ batch, vars: [] }, host.name, handler))
    return namesOf(handler, (handler.name.includes('{') && leniently(rendered)) || handler.name)
  }
  const named = batch.handlers.findLast((handler) => answersOf(handler).includes(wanted))
  const listeners = batch.handlers.filter(({ listen }) => listen.includes(wanted))
  const distinct = listeners.filter(
    (handler) => !handler.name || handler === listeners.findLast(({ name }) => name === handler.name),
  )
  if (named || distinct.length > 0) return named ? [named, ...distinct] : distinct
  const message = `No handler is called \`${wanted}\` or listens for it`
  if (playDefaultsOf(batch.run, batch.play).needsHandlers !== false)
    throw new NodemendError('invalid-playbook', message, {
      hint: didYouMean(wanted, batch.handlers.flatMap(answersOf)),
    })
  batch.run.emit({ type: 'warning', host: host.name, message })
  return []
}
