// What the hosts say of etcd, for the repairs that have to weigh all members against each other.
import type { DatabaseState } from '#lib/etcd/database.ts'

export interface EtcdHost {
  /** The name that its node is registered under. */
  node: string
  addresses: string[]
  hasApiServer: boolean
  /** It is a node of a cluster. */
  hasKubelet: boolean
  /** It has kubelet's package, and no part in any cluster. */
  isFresh: boolean
  /** The ids of the CAs that it trusts. There are two while a CA is being replaced. */
  clusters: string[]
  /** The client URLs of its API server's `--etcd-servers-overrides`. */
  otherEtcds: string[]
  member?: HostMember
  note: RecoveryNote
}

export interface HostMember {
  name: string
  peerUrls: string[]
  clientUrls: string[]
  dataDir: string
  /** Its folder `member` exists. */
  hasFolder: boolean
  /** Of its process, while that runs. */
  pid?: number
  /** It has answered, and takes part in a quorum. */
  hasQuorum: boolean
  answers: boolean
  /** Its cluster has raised CORRUPT. */
  isCorrupt?: boolean
  /** From the member if it answers, or else from its database. */
  data?: MemberData
  /** Why it cannot start from its files. Follows "its". */
  fault?: string
  /** Why nodemend cannot set its data aside, or copy it. */
  obstacles: { move?: string; copy?: string }
}

export interface MemberData extends Omit<DatabaseState, 'version'> {
  /** Absent where its log is unreadable. */
  id?: string
  /** It has nothing of a kubeadm cluster, as when a wiped member has founded a new one. */
  isEmpty?: boolean
  /** The term and the index of its log's last entry. */
  logEnd?: [term: number, index: number]
}

/** What a recovery that was broken off has to know. */
export interface RecoveryNote {
  /** The host is being rebuilt from a backup. */
  rebuild?: { hasFiles: boolean; moved: boolean }
  /** A new cluster was forced here, and its clients have yet to be restarted. */
  forced?: boolean
  /** The revision that the last restore began at, which the next must exceed. */
  revision?: number
  /** The member that the last replacement ended with. */
  replaced?: string
}
