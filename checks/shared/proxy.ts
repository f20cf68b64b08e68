import { splitHostPort } from '#agent/formats/address.ts'
import type { PodSpec } from '#agent/formats/kube-objects.ts'
import { bypassesProxy, missingFromNoProxy, proxySetting } from '#agent/formats/no-proxy.ts'

/** Whether the pod's HTTPS requests to `host:port`, or to a range, go through a proxy. */
export function isProxied(spec: PodSpec, where: string): boolean {
  const variables = variablesOf(spec)
  const noProxy = proxySetting(variables, 'no_proxy')
  const { host, port } = splitHostPort(where)
  if (!proxySetting(variables, 'https_proxy')) return false
  return port ? !bypassesProxy(noProxy, host, port) : missingFromNoProxy(noProxy, [where]).length > 0
}

export function variablesOf({ containers }: PodSpec): Record<string, string> {
  return Object.fromEntries(
    (containers[0]?.env ?? []).flatMap(({ name, value }) => (value ? [[name, String(value)]] : [])),
  )
}
