// A host's files with proxy variables, whatever their format, and what is to become of each.
import type { Files, Host } from '#agent/api/host.ts'
import { editVariables, variablesOf, type EnvEdit, type Variable } from '#agent/formats/assignments.ts'
import { isProxyName } from '#agent/formats/no-proxy.ts'
import { loginFiles, managerFiles, NODE_SERVICES, serviceFiles, shellFiles } from '#agent/kubeadm/environment-files.ts'
import type { EnvironmentFile } from '#agent/kubeadm/environment-files.ts'
import { describeEdit, proxiesIn, type Policy } from '../policy.ts'
import { DAEMON_JSON, daemonVariables, editDaemonJson } from './docker-daemon.ts'

export interface Source {
  path: string
  /** Its proxy variables. */
  variables: Variable[]
  edited: (edit: EnvEdit) => string
}

export interface Service {
  name: string
  sources: Source[]
}

export type HostSources = ReturnType<typeof readHostSources>

export function readHostSources(host: Host) {
  return {
    services: NODE_SERVICES.map((name): Service => ({ name, sources: serviceSources(host.files, name) })),
    logins: loginFiles(host.files).map(sourceOf),
    shells: shellFiles(host).map(sourceOf),
    manager: managerFiles(host.files).map(sourceOf),
  }
}

function sourceOf({ path, format, text }: EnvironmentFile): Source {
  const variables = variablesOf(text, format).filter(({ name }) => isProxyName(name))
  return { path, variables, edited: (edit) => editVariables(text, format, edit) }
}

function serviceSources(files: Files, service: string): Source[] {
  const sources = serviceFiles(files, service).map(sourceOf)
  const text = service === 'docker' ? files.readText(DAEMON_JSON) : undefined
  if (!text) return sources
  return [
    ...sources,
    { path: DAEMON_JSON, variables: daemonVariables(text), edited: (edit) => editDaemonJson(text, edit) },
  ]
}

/** The sources are those of one process, so a no_proxy in any of them serves all, and a new one goes in only once. */
export function editSources(sources: Source[], policy: Policy): { source: Source; edit: EnvEdit; why: string }[] {
  const { value, add } = policy(sources.flatMap(({ variables }) => variables))
  const home = sources.find(({ variables }) => proxiesIn(variables).length > 0)
  return sources.flatMap((source) => {
    const edit = { value, add: source === home ? add : [] }
    const why = describeEdit(source.variables, edit)
    return why ? { source, edit, why } : []
  })
}

export function withProxy(sources: Source[]): string[] {
  return [...new Set(sources.filter(({ variables }) => variables.length > 0).map(({ path }) => path))]
}
