import type { Planner } from '#agent/api/plan.ts'
import { ownAddresses, recordedAddresses } from '#agent/kubeadm/api-route.ts'
import { readKubelet } from '#agent/kubeadm/kubelet.ts'
import { heldVips } from '../api-access.ts'
import { describeNode, readRecord } from '../record.ts'
import type * as specs from './spec.ts'

export const identifyNode: Planner<typeof specs.identifyNode> = async (_args, host) => {
  const { name, peerUrls, controlPlane } = await describeNode(host)
  const addresses = [...new Set([...ownAddresses(host), ...recordedAddresses(host)])]
  const vips = heldVips(host).map(({ address }) => address)
  const joined = readRecord(host)?.stage === 'joined'
  const serving_bootstrap = readKubelet(host).config.serverTLSBootstrap
  return { result: { name, peerUrls, addresses, control_plane: !!controlPlane, vips, joined, serving_bootstrap } }
}
