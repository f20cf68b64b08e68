import { join } from 'node:path'
import type { Host, Planner, PlannerArgs } from '#agent/api/plan.ts'
import { SUPER_ADMIN_CONF } from '#agent/kubeadm/credentials.ts'
import { findEtcd } from '#agent/kubeadm/local-etcd.ts'
import { refuseStopped } from '#agent/kubeadm/stopped-pods.ts'
import { refuse } from '#lib/errors.ts'
import { checkEndpointWithoutNode } from '../api-access.ts'
import { listKeptAndLost } from '../kept-and-lost.ts'
import type { ClusterView, ResetRecord } from '../model.ts'
import { refuseForeignMounts } from '../mounts.ts'
import { fingerprintOf, publicKeyHash } from '../pki.ts'
import { describeNode, isJoined, readRecord } from '../record.ts'
import { savedPath } from '../saved-files.ts'
import { checkJoin } from './join-checks.ts'
import { refuseClusterApi, refuseForeignEtcd, refuseNonNode } from './layout.ts'
import type * as specs from './spec.ts'

type Args = PlannerArgs<typeof specs.judgeReset>

const SHORTEST_FINGERPRINT = 8

export const judgeReset: Planner<typeof specs.judgeReset> = async (args, host) => {
  const { view } = args
  if (args.destroy_cluster && args.rejoin) refuse('destroy_cluster leaves no cluster to join', 'Add `-e rejoin=false`.')
  const node = await describeNode(host, view, args)
  const todo = whatIsLeft(host, args)
  const result = { todo, name: node.name, control_plane: !!node.controlPlane, corrupt: !!view?.etcd?.corrupt }
  if (todo !== 'reset') return { result }

  refuseNonNode(host, node, view)
  if (!args.allow_cluster_api) refuseClusterApi(host, node, view)
  refuseForeignMounts(host, node)
  if (args.rejoin) refuseStopped(host)
  await host.containers().sandboxes()
  if (args.destroy_cluster) {
    allowDestruction(host, node, args)
    return { result }
  }
  await refuseOtherCluster(host, node, view!)
  refuseForeignEtcd(host, node, view!)
  if (node.controlPlane) checkClusterWithoutNode(node, view!, args)
  if (view!.externalEtcdTrouble && (node.controlPlane || findEtcd(host)))
    refuse(`etcd cannot safely lose ${node.name}: ${view!.externalEtcdTrouble}`, 'Repair that member first.')
  const warnings = node.controlPlane ? await checkEndpointWithoutNode(host, node, view!, args) : []
  if (!args.rejoin) {
    if (host.files.stat(SUPER_ADMIN_CONF))
      warnings.push(`${SUPER_ADMIN_CONF} will be lost, and other nodes seldom have one`)
    return { result, warnings }
  }
  warnings.push(...(await checkJoin(host, node, view!, args.ignore_preflight_errors)))
  const { lost } = await listKeptAndLost(host, node, view!)
  warnings.push(...lost.map((what) => `${node.name} will not get back ${what}`))
  if (!node.node) warnings.push(`The cluster has no node ${node.name}, so there are no labels or taints to restore`)
  return { result, warnings }
}

function whatIsLeft(host: Host, { rejoin, again, view }: Args): 'reset' | 'verify' | 'nothing' {
  const stage = readRecord(host)?.stage
  if (again || view?.etcd?.corrupt) return 'reset'
  if (!rejoin) return stage === 'removed' && !isJoined(host) ? 'nothing' : 'reset'
  if (!isJoined(host) || !view?.node) return 'reset'
  if (stage === 'joined') return 'verify'
  return stage === 'rejoined' && view.node.ready ? 'nothing' : 'reset'
}

function allowDestruction(host: Host, node: ResetRecord, { destroy_cluster = '', targets, view }: Args): void {
  const own = host.files.read(join(node.pkiDir, 'ca.crt')) ?? host.files.read(savedPath(host, 'pki/ca.crt'))
  const ca = own ?? view?.ca
  const given = destroy_cluster.toLowerCase().replace(/^sha256:|:/g, '')
  const matches = ca && [fingerprintOf(ca), publicKeyHash(ca)].some((hash) => hash.startsWith(given))
  if (!matches || given.length < SHORTEST_FINGERPRINT) {
    refuse(
      `destroy_cluster is not the first ${SHORTEST_FINGERPRINT} or more digits of the fingerprint of this node's cluster CA`,
      'Check that this is the cluster you mean: `openssl x509 -noout -fingerprint -sha256 -in /etc/kubernetes/pki/ca.crt`.',
    )
  }
  const remaining = view?.controlPlanes.filter((name) => name !== node.name && !targets.includes(name)) ?? []
  if (remaining.length > 0) {
    refuse(
      `destroy_cluster would leave the control planes ${remaining.join(', ')} behind`,
      'Name them in --limit too, or leave destroy_cluster out to remove only some nodes.',
    )
  }
}

/** An inventory may mix two clusters, and two machines may claim one name. */
async function refuseOtherCluster(host: Host, node: ResetRecord, view: ClusterView): Promise<void> {
  const machineId = host.files.readText('/etc/machine-id')?.trim()
  if (view.node?.ready && machineId && view.node.machineId && view.node.machineId !== machineId) {
    refuse(`The Ready node ${node.name} is another machine than this host`, "Check the inventory and this host's name.")
  }
  const etcd = node.etcdDir && view.etcd ? host.etcd() : undefined
  const status = await etcd?.status().catch(() => undefined)
  if (status?.leader && status.clusterId !== view.etcd?.clusterId && !view.node) {
    refuse(`This host runs the etcd of another cluster than ${view.seenFrom}'s`, 'Give each cluster its own inventory.')
  }
}

function checkClusterWithoutNode(node: ResetRecord, view: ClusterView, args: Args): void {
  const leaving = args.rejoin ? [node.name] : [node.name, ...args.targets]
  if (view.controlPlanes.every((name) => leaving.includes(name)) || view.etcd?.others === 0) {
    refuse(
      `Resetting ${node.name} would take away the last control plane, and the cluster's data with it`,
      `To uninstall the cluster, add \`-e rejoin=false -e destroy_cluster=${fingerprintOf(view.ca).slice(0, 16)}\`.`,
    )
  }
  if (view.etcd?.trouble) {
    refuse(`etcd cannot safely lose ${node.name}: ${view.etcd.trouble}`, 'Repair that member first, or reset its node.')
  }
  if (view.seenFrom === node.name) {
    refuse(
      `No control plane but ${node.name} itself answers`,
      'Put a healthy one in the inventory; --limit may leave it out.',
    )
  }
}
