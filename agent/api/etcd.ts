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
}

export interface Etcd extends EtcdReader {
  addMember: (peerUrls: string[], learner: boolean) => Promise<void>
  promoteMember: (id: string) => Promise<void>
  updateMember: (id: string, peerUrls: string[]) => Promise<void>
  removeMember: (id: string) => Promise<void>
  disarm: (memberId: string, alarm: string) => Promise<void>
  /** Hands over a snapshot piece by piece, and fails unless its checksum holds. */
  snapshot: (write: (piece: Buffer) => void) => Promise<void>
}
