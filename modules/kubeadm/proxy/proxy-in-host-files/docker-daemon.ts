import type { EnvEdit, Variable } from '#agent/formats/assignments.ts'
import { removeAt, setKey } from '#agent/formats/yaml-edit.ts'
import { parseObject } from '#agent/kubeadm/yaml-object.ts'

export const DAEMON_JSON = '/etc/docker/daemon.json'

/** `proxies.http-proxy` counts as the variable http_proxy, and so on. */
export function daemonVariables(text: string): Variable[] {
  return Object.entries(proxiesOf(text)).map(([key, value]) => ({ name: key.replace('-', '_'), value: String(value) }))
}

export function editDaemonJson(text: string, edit: EnvEdit): string {
  const pathOf = (name: string) => ['proxies', name.toLowerCase().replace('_', '-')]
  let edited = text
  for (const { name, value } of daemonVariables(text)) {
    const to = edit.value(name, value)
    if (to !== value) edited = to === null ? removeAt(edited, pathOf(name)) : setKey(edited, pathOf(name), to)
  }
  for (const { name, value } of edit.add ?? []) edited = setKey(edited, pathOf(name), value)
  return edited !== text && daemonVariables(edited).length === 0 ? removeAt(edited, ['proxies']) : edited
}

function proxiesOf(text: string): object {
  return parseObject<{ proxies?: object }>(text)?.proxies ?? {}
}
