import { join } from 'node:path'
import type { Change } from '../../../../protocol/change.ts'
import { isOutside, judgeCni, type CniVerdict } from '../../../../protocol/cni-choice.ts'
import { NodemendError } from '../../../../protocol/errors.ts'
import type * as specs from '../../../../protocol/modules/remedies.ts'
import { podRangesOf, readCniState } from '../../../cluster/cni-state.ts'
import { CNI_DIR, findCniDaemonSets } from '../../../cluster/cni.ts'
import { criSocket, readKubelet, runtimeService } from '../../../cluster/kubelet.ts'
import { serviceRuns } from '../../../cluster/running-service.ts'
import { parseAddress } from '../../../formats/address.ts'
import type { Node } from '../../../formats/kube-objects.ts'
import type { Host } from '../../../host/host.ts'
import type { Module } from '../../module.ts'

const ADDRESS_STATE = '/var/lib/cni/networks'

export const podNetworks: Module<typeof specs.podNetworks> = async (_, host) => {
  const [nodes, running] = await Promise.all([host.api().list<Node>('/api/v1/nodes'), findCniDaemonSets(host)])
  const ranges = Object.fromEntries(nodes.map((node) => [node.metadata.name, podRangesOf(node)]))
  return { result: { cnis: running.map(({ cni }) => cni.name), ranges } }
}

export const cniConflict: Module<typeof specs.cniConflict> = async ({ keep, cnis, pod_ranges, preflight }, host) => {
  const state = await readCniState(host)
  if (state.files.length === 0 || !host.files.stat(readKubelet(host).kubeconfig)) return { result: { uids: [] } }
  const verdict = judgeCni(state, { keep, cnis, podRanges: pod_ranges })
  const { intended, shadowing, bridges, pods } = verdict
  if (!intended?.network) {
    const fault = keep ? `${keep} is not a CNI configuration in` : 'It is not clear which file is meant to win in'
    throw new NodemendError('refused', `${fault} ${CNI_DIR}`, {
      hint: `Name it with \`-e cni_keep=FILE\`. There are: ${state.files.map(({ name }) => name).join(', ')}.`,
    })
  }
  if (preflight) return {}

  const changes: Change[] = [
    ...shadowing.map(({ name }): Change => ({
      kind: 'remove',
      path: join(CNI_DIR, name),
      why: `it shadows ${intended.name}`,
    })),
    ...addressState(host, verdict).map((path): Change => ({ kind: 'remove', path })),
    // The plugin makes a bridge when it needs one, so there is nothing to undo.
    ...[...new Set(bridges.map(({ name }) => name))].map((name): Change => {
      const why = "it is outside the node's pod range"
      return { kind: 'command', argv: ['ip', 'link', 'delete', name], repeatable: true, undo: 'nothing', why }
    }),
  ]
  // Under dockershim it is kubelet that calls the CNI. Docker knows nothing of it, and a restart would end its containers.
  const services =
    changes.length > 0
      ? [runtimeService(criSocket(host), host.files), 'kubelet'].filter((name) => name !== 'docker')
      : []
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
