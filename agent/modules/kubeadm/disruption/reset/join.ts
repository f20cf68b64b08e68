import { CONTROL_PLANE } from '../../../../../protocol/control-plane.ts'
import type * as specs from '../../../../../protocol/modules/disruption/reset.ts'
import { dump } from 'js-yaml'

import type { Change } from '../../../../../protocol/change.ts'
import type { ArgsOf } from '../../../../../protocol/modules/spec.ts'
import type { ClusterView } from '../../../../../protocol/reset.ts'
import { parseObject } from '../../../../cluster/yaml-object.ts'
import type { Pod } from '../../../../formats/kube-objects.ts'
import type { Host } from '../../../../host/host.ts'
import type { Planner } from '../../../module.ts'
import { writeFiles } from '../../../../cluster/notes.ts'
import { refuse } from '../refuse.ts'
import { configVersion, endpointOf, kubeadmMinor, runWithConfig } from './kubeadm.ts'
import { filesBelow, ISSUED, publicKeyHash, SHARED_KEYS, sharedKeyHashes } from './pki.ts'
import { advance, copyOf, MANIFESTS, requireRecord, savedPath, type ResetRecord } from './record.ts'

type Args = ArgsOf<typeof specs.kubeadmJoin> & { view: ClusterView; token: string; certificate_key?: string }

/** What the cluster must provide: the Node object, and the shared keys unless the saved ones are the peers'. */
export const joinNeeds: Planner<{ view: ClusterView }> = ({ view }, host) => {
  const { stage, name, node, controlPlane } = requireRecord(host)
  if (stage === 'joined' || stage === 'rejoined') return { result: { skipped: true, msg: `${name} has joined` } }
  if (stage !== 'wiped') refuse(`${name} has not been reset`, 'Run `kubeadm_reset` before this task.')
  const saved = sharedKeyHashes(host.files, savedPath(host, 'pki'))
  const keys = !!controlPlane && Object.entries(view.sharedKeys).some(([file, hash]) => saved[file] !== hash)
  return { result: { name, node, keys } }
}

export const joinNode: Planner<Args> = async (args, host) => {
  const record = requireRecord(host)
  const ownKeys = record.controlPlane && !args.certificate_key
  // With an external etcd, the client pair is not kubeadm's to issue.
  const isIssued = (name: string) => ISSUED.test(name) && (args.view.etcd || !name.startsWith('apiserver-etcd'))
  const keys = restore(host, 'pki', record.pkiDir, (name) => (SHARED_KEYS.test(name) ? !!ownKeys : !isIssued(name)))
  const ownPods = restore(host, 'manifests', MANIFESTS, (name) => {
    const pod = parseObject<Partial<Pod>>(host.files.readText(savedPath(host, 'manifests', name)))
    return !CONTROL_PLANE.includes(pod?.metadata?.name ?? '')
  })
  const words = ['join']
  if (args.ignore_preflight_errors.length > 0)
    words.push(`--ignore-preflight-errors=${args.ignore_preflight_errors.join(',')}`)
  // That phase would put back a label or a taint that the operator has taken off.
  if (record.controlPlane && record.node) words.push('--skip-phases=control-plane-join/mark-control-plane')
  const config = dump(joinConfiguration(record, args, await kubeadmMinor(host)), { skipInvalid: true })
  return { changes: [...keys, ...runWithConfig(host, words, config), ...ownPods, ...advance(host, record, 'joined')] }
}

function restore(host: Host, saved: string, folder: string, wanted: (name: string) => boolean): Change[] {
  const from = savedPath(host, saved)
  return writeFiles(host, copyOf(host, from, folder, filesBelow(host.files, from).filter(wanted)), 0o755)
}

export function joinConfiguration(record: ResetRecord, { view, token, certificate_key }: Args, minor: number) {
  const { name, criSocket, kubeletFlags, controlPlane, node } = record
  const flagsAsList = kubeletFlags.map(([flag, value]) => ({ name: flag, value }))
  return {
    apiVersion: configVersion(minor),
    kind: 'JoinConfiguration',
    discovery: {
      bootstrapToken: {
        apiServerEndpoint: endpointOf(view),
        token,
        caCertHashes: [`sha256:${publicKeyHash(view.ca)}`],
      },
    },
    nodeRegistration: {
      name,
      criSocket: minor >= 24 ? `unix://${criSocket}` : criSocket,
      // The Node has them already. Here they would become a flag of kubelet's for good.
      taints: node && [],
      kubeletExtraArgs: minor >= 31 ? flagsAsList : Object.fromEntries(kubeletFlags),
    },
    controlPlane: controlPlane && { localAPIEndpoint: controlPlane, certificateKey: certificate_key },
  }
}
