import { join } from 'node:path'
import type { Change, Planner } from '#agent/api/plan.ts'
import { KUBELET_DIR } from '#agent/kubeadm/kubelet.ts'
import { kubeadmMinor, socketFor, withoutProxy } from '../kubeadm.ts'
import { kubeadmsFiles } from '../manifests.ts'
import { ALSO_EMPTIED, mountsInside, refuseForeignMounts } from '../mounts.ts'
import { advance, MANIFESTS, requireRecord } from '../record.ts'
import type * as specs from './spec.ts'

export const stopNode: Planner<typeof specs.stopNode> = (_args, host) => {
  refuseForeignMounts(host, requireRecord(host))
  return { changes: [{ kind: 'unit', action: 'stop', name: 'kubelet' }, { kind: 'remove-pods' }] }
}

export const unmountVolumes: Planner<typeof specs.unmountVolumes> = (_args, host) => {
  const { kubeletDirs } = requireRecord(host)
  const mounts = () => mountsInside(host, [KUBELET_DIR, ...kubeletDirs])
  const unmounted = {
    what: "no mount to remain below kubelet's folder",
    timeout: 5,
    hint: 'Its data is untouched. Find what mounts it again, stop that, and run again.',
    until: () => mounts().length === 0 || `${mounts()[0]} is mounted`,
  }
  return { changes: mounts().map((path) => ({ kind: 'unmount', path })), waits: [unmounted] }
}

export const wipeNode: Planner<typeof specs.wipeNode> = async (_args, host) => {
  const record = requireRecord(host)
  const argv = [
    'kubeadm',
    'reset',
    '--force',
    `--cri-socket=${socketFor(record.criSocket, await kubeadmMinor(host))}`,
    `--cert-dir=${record.pkiDir}`,
    // That phase empties /var/lib/etcd even on a worker, and also when it could not remove the member.
    '--skip-phases=remove-etcd-member',
    // Without a kubeconfig it does not wait for an API that may be gone.
    '--kubeconfig=/nonexistent',
  ]
  // kubeadm knows only the usual folder. Another one may hold more than kubelet's files, so only its state goes.
  const state = record.kubeletDirs
    .filter((folder) => folder !== host.files.realpath(KUBELET_DIR))
    .flatMap((folder) => ['cpu_manager_state', 'memory_manager_state'].map((name) => join(folder, name)))
  // Nor does it know another staticPodPath, where the old etcd would start on no data.
  const isMoved = host.files.realpath(record.manifestsDir) !== host.files.realpath(MANIFESTS)
  const manifests = isMoved ? host.files.list(record.manifestsDir).filter(kubeadmsFiles(host, record)) : []
  const leftovers = [
    ...state,
    ...manifests.map((name) => join(record.manifestsDir, name)),
    ...(record.etcdDir ? [join(record.etcdDir, 'member')] : []),
  ]
    .filter((path) => host.files.lstat(path))
    .map((path): Change => ({ kind: 'remove', path, discard: true }))
  // Checked again here, since a resume may come long after the unmounting, with a reboot in between.
  const empties = [KUBELET_DIR, ...record.kubeletDirs, ...ALSO_EMPTIED, record.pkiDir]
  const reset: Change = { kind: 'command', argv, env: withoutProxy(host), repeatable: true, empties }
  if (record.lost?.length) reset.why = `the node loses ${record.lost.join('; ')}`
  // A pod that was killed leaves its VIP on the interface, where it would draw requests to a node with no API.
  const vips = host
    .network()
    .addresses()
    .filter(({ address }) => record.podVips.includes(address))
    .map(({ address, prefix, interface: device }): Change => {
      const words = ['ip', 'address', 'delete', `${address}/${prefix}`, 'dev', device]
      return { kind: 'command', argv: words, repeatable: true, anyStatus: true, why: 'give up the VIP' }
    })
  return { changes: [...advance(host, record, 'wiped'), ...vips, reset, ...leftovers] }
}
