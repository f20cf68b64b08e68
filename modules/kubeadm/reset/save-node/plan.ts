import type { Change, Planner } from '#agent/api/plan.ts'
import { writeFiles } from '#agent/kubeadm/repair-state.ts'
import { needsPeer } from '../api-access.ts'
import { listKeptAndLost } from '../kept-and-lost.ts'
import { filesBelow } from '../pki.ts'
import { describeNode, RECORD } from '../record.ts'
import { listFilesToSave, SAVED_FOLDERS, savedPath } from '../saved-files.ts'
import type * as specs from './spec.ts'

export const recordNode: Planner<typeof specs.recordNode> = async (args, host) => {
  const { view, rejoin } = args
  const record = await describeNode(host, view, args)
  const { copies, entries = record.entries } = record.stage === 'saved' ? listFilesToSave(host, record) : {}
  if (rejoin && view?.clusterInfo?.server)
    Object.assign(record, await listKeptAndLost(host, record, view), {
      throughPeer: await needsPeer(host, record, view),
    })
  const note = RECORD.file(host, { ...record, entries })
  const outdated = SAVED_FOLDERS.flatMap((folder) =>
    filesBelow(host.files, savedPath(host, folder)).map((name) => savedPath(host, folder, name)),
  )
    .filter((path) => copies?.every((copy) => copy.path !== path))
    .map((path): Change => ({ kind: 'remove', path }))
  // The record stands for them all in the plan.
  const changes = [...outdated, ...writeFiles(host, [...(copies ?? []), note], 0o700)].map((change) =>
    'path' in change && change.path === note.path
      ? { ...change, why: "save the node's identity, keys and static pods" }
      : { ...change, bookkeeping: true },
  )
  return { changes }
}
