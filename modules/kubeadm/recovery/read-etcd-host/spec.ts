import type { ObjectMarks } from '#lib/etcd/object-marks.ts'
import { defineStep } from '#protocol/spec.ts'
import type { EtcdHost } from '../model.ts'

/** How much is read of the files of a member that does not answer: nothing, the database's state, or every byte. */
export type Depth = 'none' | 'state' | 'all'

export const readEtcdHost = defineStep<{ depth: Depth }, { host: EtcdHost }>('read_etcd_host')

export const readMemberSettings = defineStep<{}, { member: { name: string; peerUrls: string[] } }>(
  'read_member_settings',
)

/** Gives those of the URLs at which something listens. */
export const dialEtcdPeers = defineStep<{ urls: string[] }, { answering: string[] }>('dial_etcd_peers')

export const markEtcdObjects = defineStep<{ answers: boolean }, { marks: ObjectMarks }>('mark_etcd_objects')
