import type { Change, Host, Planner } from '#agent/api/plan.ts'
import { requireSpareIfHealthy } from '#agent/kubeadm/quorum.ts'
import { runningService, serviceRuns } from '#agent/kubeadm/running-service.ts'
import { describeEdit, policyOf, type Policy } from '../policy.ts'
import { warnOfKept, warnOfUneditable } from './host-warnings.ts'
import { editSources, readHostSources, withProxy, type Service } from './sources.ts'
import type * as specs from './spec.ts'

export const proxyInHostFiles: Planner<typeof specs.proxyInHostFiles> = async (args, host) => {
  const policy = policyOf(args)
  const found = readHostSources(host)
  const editable = [...found.services.map(({ sources }) => sources), found.logins]
  const uneditable = [...found.shells, ...found.manager]
  const warnings = warnOfUneditable(found, policy)
  if (args.scope === 'cluster') {
    warnings.push(...warnOfKept(found, policy, args.no_proxy))
    return { warnings, result: { files: [], kept: withProxy([...editable.flat(), ...uneditable]) } }
  }

  // Several services may read one file.
  const writes = new Map<string, Change>()
  for (const { source, edit, why } of editable.flatMap((sources) => editSources(sources, policy))) {
    writes.set(source.path, { kind: 'write', path: source.path, content: source.edited(edit), why })
  }
  const services = host.live ? found.services : []
  const isEdited = ({ sources }: Service) => sources.some(({ path }) => writes.has(path))
  const stale: string[] = []
  for (const service of services)
    if (await needsRestart(host, service, isEdited(service), policy)) stale.push(service.name)
  // etcd's container may go down with Docker.
  if (stale.includes('docker')) await requireSpareIfHealthy(host)
  const reload: Change[] =
    stale.length > 0 || services.some(isEdited) ? [{ kind: 'unit', action: 'daemon-reload' }] : []
  return {
    changes: [...writes.values(), ...reload, ...stale.map(restart)],
    waits: stale.map((name) => serviceRuns(host, name)),
    warnings,
    result: { files: [...writes.keys()], kept: withProxy(uneditable) },
  }
}

async function needsRestart(host: Host, { name, sources }: Service, edited: boolean, policy: Policy): Promise<boolean> {
  const running = sources.length > 0 ? await runningService(host, name) : undefined
  if (!running || edited) return running !== undefined
  // A run may have been broken off between the edit and the restart.
  const outlived = sources.some(({ path }) => host.files.stat(path)!.modified > running.started)
  return outlived && describeEdit(running.variables, policy(running.variables)) !== ''
}

function restart(name: string): Change {
  const why = name === 'docker' ? 'its containers restart too, unless live-restore is on' : undefined
  return { kind: 'unit', action: 'restart', name: `${name}.service`, why }
}
