import type { Change, Planner } from '#agent/api/plan.ts'
import { asBookkeeping } from '#agent/kubeadm/repair-state.ts'
import { advance, requireRecord } from '../record.ts'
import { savedPath } from '../saved-files.ts'
import type * as specs from './spec.ts'

export const finishReset: Planner<typeof specs.finishReset> = ({ keep_keys }, host) => {
  const record = requireRecord(host)
  if (record.stage !== 'wiped' && record.stage !== 'joined') return {}
  const kubelets = host.files.list(savedPath(host, 'kubelet')).filter((name) => name !== 'config.yaml')
  const dropKeys = ['pki', 'kubernetes', ...kubelets.map((name) => `kubelet/${name}`)]
    .map((name) => savedPath(host, name))
    .filter((path) => !keep_keys && host.files.lstat(path))
    .map((path): Change => ({ kind: 'remove', path, discard: true }))
  const stage = record.stage === 'joined' ? 'rejoined' : 'removed'
  return { changes: [...advance(host, record, stage), ...asBookkeeping(dropKeys)] }
}
