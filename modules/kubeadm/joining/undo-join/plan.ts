import type { Change, Planner } from '#agent/api/plan.ts'
import { ownAddresses } from '#agent/kubeadm/api-route.ts'
import { describeNode, RECORD } from '../../reset/record.ts'
import { NOTE } from '../note.ts'
import type * as specs from './spec.ts'

export const findFailedJoin: Planner<typeof specs.findFailedJoin> = (_args, host) => {
  const note = NOTE.read(host)
  if (!note || note.stage === 'joined') return { result: { skipped: true, msg: 'No join of this host has failed' } }
  return {
    changes: NOTE.write(host, { ...note, stage: 'failed' }),
    result: { name: note.name, peerUrls: note.peerUrls, addresses: ownAddresses(host) },
  }
}

/** The steps of a reset go by this record. Only data that the join has made is theirs to delete. */
export const recordFailedJoin: Planner<typeof specs.recordFailedJoin> = async (_args, host) => ({
  changes: RECORD.write(host, { ...(await describeNode(host)), etcdDir: undefined }),
})

export const forgetFailedJoin: Planner<typeof specs.forgetFailedJoin> = (_args, host) => {
  const data = NOTE.read(host)!
    .etcdDirs.map((folder) => `${folder}/member`)
    .filter((path) => host.files.lstat(path))
  const removals = data.map((path): Change => ({ kind: 'remove', path, discard: true }))
  return { changes: [...removals, ...RECORD.remove(host), ...NOTE.remove(host)] }
}
