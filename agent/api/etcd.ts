/** Ids are 64-bit decimal strings. A member that has never started has no name and no client URLs. */
export interface EtcdMember {
  id: string
  name: string
  peerUrls: string[]
  clientUrls: string[]
  learner: boolean
}

export interface EtcdStatus {
  memberId: string
  clusterId: string
  /** Absent while the member knows of none. */
  leader?: string
  version: string
  revision: number
  /** How far it has come in the log. It grows with every write, and with every election too. */
  appliedIndex: number
  /** Bytes. The quota counts the first, and defragmenting shrinks it to the second. */
  size: number
  sizeInUse: number
}

/** Keys are text, as all of Kubernetes' are. */
export interface EtcdRange {
  from: string
  /** The first key that is left out. Without it, `from` alone is read. */
  to?: string
  limit?: number
  keysOnly?: boolean
}

export interface EtcdEntry {
  key: string
  value: Buffer
  createRevision: number
  modRevision: number
}

export interface EtcdSnapshot {
  size: number
  /** They can be read once, and fail at their end unless the checksum holds. */
  pieces: AsyncIterable<Buffer>
}

/** `url` is a member's client URL. Without it the host's own member is asked, or else those of its API server. */
export interface EtcdReader {
  members: (url?: string) => Promise<EtcdMember[]>
  status: (url?: string) => Promise<EtcdStatus>
  /** True if the member answers and has quorum, or else what is wrong. */
  health: (url?: string) => Promise<true | string>
  /** Whether the host's own member answers at all, with quorum or without. */
  serves: () => Promise<boolean>
  alarms: () => Promise<{ memberId: string; alarm: string }[]>
  /** Of the host's own member, in Prometheus's text format. */
  metrics: () => Promise<string>
  /** From the member's own copy, so it needs no quorum. */
  range: (range: EtcdRange, url?: string) => Promise<{ entries: EtcdEntry[]; more: boolean }>
  /** Of all keys up to a revision. Two members' hashes can be compared if their `compacted` is the same. */
  hash: (revision: number, url?: string) => Promise<{ hash: number; compacted: number }>
  /** It needs no quorum, and can be read until `use` ends. */
  snapshot: <T>(use: (snapshot: EtcdSnapshot) => Promise<T>, url?: string) => Promise<T>
}

export interface Etcd extends EtcdReader {
  addMember: (peerUrls: string[], learner: boolean) => Promise<void>
  promoteMember: (id: string) => Promise<void>
  updateMember: (id: string, peerUrls: string[]) => Promise<void>
  removeMember: (id: string) => Promise<void>
  disarm: (memberId: string, alarm: string) => Promise<void>
  /** Ends when the older revisions are gone from the member's database. */
  compact: (revision: number) => Promise<void>
  /** Of the host's own member, which serves nothing meanwhile. */
  defragment: () => Promise<void>
  put: (key: string, value: string) => Promise<void>
  delete: (key: string) => Promise<void>
}
