import { join } from 'node:path'
import { variablesOf } from '../formats/assignments.ts'
import { ENV_FILE } from '../formats/shell-env.ts'
import type { Files } from '../host/host.ts'

export const KUBEADM_FLAGS = '/var/lib/kubelet/kubeadm-flags.env'

export const UNIT_FOLDERS = ['/etc', '/run', '/usr/local/lib', '/usr/lib', '/lib'].map((top) => `${top}/systemd/system`)

/** What kubeadm's packages set up, for a tree that holds no unit. */
const PACKAGED_UNIT = `
EnvironmentFile=${KUBEADM_FLAGS}
EnvironmentFile=/etc/default/kubelet
EnvironmentFile=/etc/sysconfig/kubelet
ExecStart=kubelet $KUBELET_KUBEADM_ARGS $KUBELET_EXTRA_ARGS`

/** The command that systemd would start, worked out from files alone so that a preview and a mounted disk have it too. */
export function kubeletCommand(files: Files): string[] {
  const own = unitText(files)
  const unit = /^\s*ExecStart\s*=/m.test(own) ? own : own + PACKAGED_UNIT
  const variables = new Map([
    ...setting(unit, 'Environment').flatMap(words).flatMap(assignment),
    ...setting(unit, 'EnvironmentFile').flatMap((path) => variablesIn(files.readText(path.replace(/^-/, '')) ?? '')),
  ])
  return words(setting(unit, 'ExecStart').at(-1) ?? '').flatMap((word) => {
    if (/^\$\w+$/.test(word)) return words(variables.get(word.slice(1)) ?? '')
    return word.replace(/\$\{(\w+)\}/g, (_, name: string) => variables.get(name) ?? '')
  })
}

/** The flags that kubeadm gave kubelet when the node joined. */
export function kubeadmFlags(files: Files): string[] {
  return words(new Map(variablesIn(files.readText(KUBEADM_FLAGS) ?? '')).get('KUBELET_KUBEADM_ARGS') ?? '')
}

/** The unit and its drop-ins, in the order in which they count. */
export function unitText(files: Files): string {
  const dropIns = new Set(UNIT_FOLDERS.flatMap((folder) => files.list(join(folder, 'kubelet.service.d'))))
  const names = [...dropIns].filter((name) => name.endsWith('.conf')).sort()
  return ['kubelet.service', ...names.map((name) => `kubelet.service.d/${name}`)]
    .map((name) => UNIT_FOLDERS.map((folder) => join(folder, name)).find((path) => files.stat(path)))
    .map((path) => (path ? files.readText(path) : ''))
    .join('\n')
}

/** An empty value drops those before it. */
function setting(unit: string, name: string): string[] {
  const values = lines(unit).flatMap((line) => new RegExp(`^${name}\\s*=\\s*(.*)`).exec(line)?.[1] ?? [])
  return values.slice(values.lastIndexOf('') + 1)
}

function variablesIn(text: string): [string, string][] {
  return variablesOf(text, ENV_FILE).map(({ name, value }) => [name, value])
}

function assignment(text: string): [string, string][] {
  const match = /^(\w+)\s*=\s*(.*)/.exec(text)
  return match ? [[match[1]!, match[2]!]] : []
}

function lines(text: string): string[] {
  const joined = text.replace(/^\s*[#;].*/gm, '').replace(/\\\r?\n/g, ' ')
  return joined.split('\n').map((line) => line.trim())
}

function words(text: string): string[] {
  return (text.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? []).map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'))
}
