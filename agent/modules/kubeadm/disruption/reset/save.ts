import type { Change } from '../../../../../protocol/change.ts'
import type * as specs from '../../../../../protocol/modules/disruption/reset.ts'
import type { ArgsOf } from '../../../../../protocol/modules/spec.ts'
import type { ClusterView } from '../../../../../protocol/reset.ts'
import { asBookkeeping, noteFile, writeFiles } from '../../../../cluster/notes.ts'
import type { Module, Planner } from '../../../module.ts'
import { belongingsOf } from './belongings.ts'
import { filesBelow } from './pki.ts'
import { advance, describeNode, RECORD, requireRecord } from './record.ts'
import { SAVED_FOLDERS, savedPath, surveyFiles } from './saved-files.ts'
import { needsPeer } from './way-back.ts'

export const recordNode: Planner<ArgsOf<typeof specs.saveNode> & { view?: ClusterView }> = async (args, host) => {
  const { view, rejoin } = args
  const record = await describeNode(host, view, args)
  const { copies, entries = record.entries } = record.stage === 'saved' ? surveyFiles(host, record) : {}
  if (rejoin && view?.clusterInfo?.server)
    Object.assign(record, await belongingsOf(host, record, view), { throughPeer: await needsPeer(host, record, view) })
  const note = noteFile(host, RECORD, { ...record, entries })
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

export const finishReset: Module<typeof specs.finishReset> = ({ keep_keys }, host) => {
  const record = requireRecord(host)
  if (record.stage !== 'wiped' && record.stage !== 'joined') return {}
  const kubelets = host.files.list(savedPath(host, 'kubelet')).filter((name) => name !== 'config.yaml')
  const secrets = ['pki', 'kubernetes', ...kubelets.map((name) => `kubelet/${name}`)].map((name) =>
    savedPath(host, name),
  )
  const dropKeys = secrets
    .filter((path) => !keep_keys && host.files.lstat(path))
    .map((path): Change => ({ kind: 'remove', path, discard: true }))
  const stage = record.stage === 'joined' ? 'rejoined' : 'removed'
  return { changes: [...advance(host, record, stage), ...asBookkeeping(dropKeys)] }
}
