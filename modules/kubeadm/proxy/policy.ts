// What becomes of the proxy variables of one process, wherever they are written down.
import type { EnvEdit, Variable } from '#agent/formats/assignments.ts'
import { completeNoProxy, isNoProxyName, isProxyName } from '#agent/formats/no-proxy.ts'
import { badArguments } from '#lib/errors.ts'
import type { ProxySettings } from './arguments.ts'

export type Policy = (variables: Variable[]) => EnvEdit

export function policyOf({ mode, url, no_proxy }: ProxySettings): Policy {
  if (mode === 'purge' && url) {
    throw badArguments(
      'A new proxy URL was given, but the mode is `purge`',
      'Leave out the URL to remove the proxy, or the mode to move it.',
    )
  }
  if ((mode ?? 'purge') !== 'purge' || url) return (variables) => update(variables, url, no_proxy)
  return () => ({ value: (name, value) => (isProxyName(name) ? null : value) })
}

/** Those that send Go's requests to a proxy. */
export function proxiesIn(variables: Variable[]): Variable[] {
  return variables.filter(({ name, value }) => value && /^https?_proxy$/i.test(name))
}

/** "remove http_proxy, no_proxy", or nothing if the edit leaves these variables as they are. */
export function describeEdit(variables: Variable[], edit: EnvEdit): string {
  const edited = variables.filter(({ name, value }) => edit.value(name, value) !== value)
  const removed = edited.filter(({ name, value }) => edit.value(name, value) === null)
  const set = [...edited.filter((variable) => !removed.includes(variable)), ...(edit.add ?? [])]
  return Object.entries({ remove: removed, set })
    .filter(([, list]) => list.length > 0)
    .map(([verb, list]) => `${verb} ${namesOf(list)}`)
    .join('; ')
}

export function namesOf(variables: Variable[]): string {
  return [...new Set(variables.map(({ name }) => name))].join(', ')
}

/** For variables that are about to be edited in an object that the API shows. */
export function passwordWarnings(variables: Variable[]): string[] {
  const exposed = variables.some(({ name, value }) => isProxyName(name) && /^(?:\w+:\/\/)?[^/:]*:.+@/.test(value))
  return exposed
    ? ['The proxy URL holds a password, which anyone who may read kube-system through the API could see. Rotate it.']
    : []
}

function update(variables: Variable[], url: string | undefined, exempt: string[]): EnvEdit {
  const proxies = proxiesIn(variables)
  if (proxies.length === 0) return { value: (_, value) => value }
  const lists = variables.filter(({ name }) => name === 'no_proxy' || name === 'NO_PROXY')
  const newName = proxies.some(({ name }) => name === name.toLowerCase()) ? 'no_proxy' : 'NO_PROXY'
  return {
    value(name, value) {
      if (!isProxyName(name)) return value
      if (!isNoProxyName(name)) return url && proxies.some((proxy) => proxy.value === value) ? url : value
      // Filled in, an empty NO_PROXY would hide the no_proxy beside it.
      return !value && lists.some((list) => list.value) ? value : completeNoProxy(value, exempt)
    },
    add: lists.length === 0 && exempt.length > 0 ? [{ name: newName, value: completeNoProxy('', exempt) }] : [],
  }
}
