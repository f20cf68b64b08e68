import { normalize } from 'node:path'
import type { Change, Host, Planner } from '#agent/api/plan.ts'
import { splitHostPort } from '#agent/formats/address.ts'
import { resolveOn } from '#agent/kubeadm/api-route.ts'
import { runningService, serviceRuns } from '#agent/kubeadm/running-service.ts'
import { changedSince } from '#agent/kubeadm/stale-credentials.ts'
import { isWithin } from '#agent/os/files.ts'
import { refuse } from '#lib/errors.ts'
import { readCopies, writeCopies } from '../copied-files.ts'
import type { Join } from '../model.ts'
import type * as specs from './spec.ts'

const CONTAINERD = '/etc/containerd/config.toml'
const OWN_PLACES: Record<string, string[]> = {
  containerd: ['/etc/containerd'],
  crio: ['/etc/crio', '/etc/containers'],
}

function placesOf(service: string): string[] {
  return [...(OWN_PLACES[service] ?? ['/etc/docker']), `/etc/systemd/system/${service}.service.d`, '/etc/crictl.yaml']
}

export const readRuntimeSettings: Planner<typeof specs.readRuntimeSettings> = ({ service }, host) => ({
  result: { files: readCopies(host, placesOf(service)) },
})

export const copyRuntimeSettings: Planner<typeof specs.copyRuntimeSettings> = async ({ join, files }, host) => {
  const { service } = join.peer.runtime
  const stray = files.find(({ path }) => !placesOf(service).some((place) => isWithin(normalize(path), place)))
  if (stray)
    refuse(
      `${join.peer.host} offers ${JSON.stringify(stray.path)} as a setting of ${service}`,
      'Choose another with `-e peer=HOST`.',
    )
  // Docker's package brings one that switches the CRI off.
  const isSurplus =
    service === 'containerd' && host.files.stat(CONTAINERD) && !files.some(({ path }) => path === CONTAINERD)
  const copies = [...writeCopies(host, files), ...(isSurplus ? [{ kind: 'remove', path: CONTAINERD } as const] : [])]
  const running = await runningService(host, service)
  const isStale =
    running &&
    (copies.length > 0 ||
      changedSince(
        host,
        files.map(({ path }) => path),
        running.started,
      ))
  const restart: Change[] = isStale ? [{ kind: 'unit', action: 'restart', name: service }] : []
  const reload: Change[] = isStale || copies.length > 0 ? [{ kind: 'unit', action: 'daemon-reload' }] : []
  return {
    changes: [...(await nameEndpoint(host, join)), ...copies, ...reload, ...restart],
    waits: isStale ? [{ ...serviceRuns(host, service), timeout: 30 }] : [],
  }
}

async function nameEndpoint(host: Host, { endpoint, peer }: Join): Promise<Change[]> {
  const { host: name } = splitHostPort(endpoint)
  const text = host.files.readText('/etc/hosts') ?? ''
  const lines = peer.endpointAddresses.map((address) => `${address} ${name}\n`).join('')
  if (text.includes(lines) || (await resolveOn(host, name)).length > 0) return []
  const content = text.replace(/(?<=[^\n])$/, '\n') + lines
  return [{ kind: 'write', path: '/etc/hosts', content, mode: 0o644, why: `as on ${peer.host}` }]
}
