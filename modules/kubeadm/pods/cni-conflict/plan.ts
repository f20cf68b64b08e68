import { join } from 'node:path'
import type { Change, Host, Planner } from '#agent/api/plan.ts'
import { parseAddress } from '#agent/formats/address.ts'
import { readCniState } from '#agent/kubeadm/cni-state.ts'
import { CNI_DIR } from '#agent/kubeadm/cni.ts'
import { criSocket, readKubelet, runtimeService } from '#agent/kubeadm/kubelet.ts'
import { serviceRuns } from '#agent/kubeadm/running-service.ts'
import { refuse } from '#lib/errors.ts'
import { evaluateCni, isOutside, type CniVerdict } from '#protocol/cni-choice.ts'
import type * as specs from './spec.ts'

const ADDRESS_STATE = '/var/lib/cni/networks'

export const cniConflict: Planner<typeof specs.cniConflict> = async ({ keep, cnis, pod_ranges, preflight }, host) => {
  const state = await readCniState(host)
  if (state.files.length === 0 || !host.files.stat(readKubelet(host).kubeconfig)) return { result: { uids: [] } }
  const verdict = evaluateCni(state, { keep, cnis, podRanges: pod_ranges })
  const { intended, shadowing, bridges, pods } = verdict
  if (!intended?.network) {
    const fault = keep ? `${keep} is not a CNI configuration in` : 'It is not clear which file should be used in'
    refuse(
      `${fault} ${CNI_DIR}`,
      `Name it with \`-e cni_keep=FILE\`. There are: ${state.files.map(({ name }) => name).join(', ')}.`,
    )
  }
  if (preflight) return {}

  const shadows = `it shadows ${intended.name}`
  const changes: Change[] = [
    ...shadowing.map(({ name }): Change => ({ kind: 'remove', path: join(CNI_DIR, name), why: shadows })),
    ...addressState(host, verdict).map((path): Change => ({ kind: 'remove', path })),
    // The plugin makes a bridge when it needs one, so there is nothing to undo.
    ...[...new Set(bridges.map(({ name }) => name))].map((name): Change => {
      const why = "it is outside the node's pod range"
      return { kind: 'command', argv: ['ip', 'link', 'delete', name], repeatable: true, undo: 'nothing', why }
    }),
  ]
  // Under dockershim it is kubelet that calls the CNI. Docker knows nothing of it, and a restart would end its containers.
  const callers = () => [runtimeService(criSocket(host), host.files), 'kubelet'].filter((name) => name !== 'docker')
  const services = changes.length > 0 ? callers() : []
  return {
    changes: [...changes, ...services.map((name): Change => ({ kind: 'unit', action: 'restart', name }))],
    waits: services.map((name) => serviceRuns(host, name)),
    result: { uids: pods.map(({ uid }) => uid) },
  }
}

/** All that the allocator has noted for a wrong network, and of the right one the addresses that are out of range. */
function addressState({ files }: Host, { intended, shadowing, pods, ranges }: CniVerdict): string[] {
  const networks = [...shadowing, ...pods].map(({ network }) => network)
  return files.list(ADDRESS_STATE).flatMap((network) => {
    const folder = join(ADDRESS_STATE, network)
    if (network !== intended!.network) return networks.includes(network) ? folder : []
    return files
      .list(folder)
      .flatMap((name) => (parseAddress(name) && isOutside(name, ranges) ? join(folder, name) : []))
  })
}
