// How both sides count and name the members of etcd.

/** A learner has a copy of the data, and no vote. */
export function voters<T extends { learner?: boolean }>(members: T[]): T[] {
  return members.filter(({ learner }) => !learner)
}

/** One that has never started has no name. */
export function memberName({ name, peerUrls }: { name: string; peerUrls: string[] }): string {
  return name || peerUrls[0]!
}

/** A member's id as etcdctl and etcd's log show it. */
export function inHex(id: string): string {
  return BigInt(id).toString(16)
}
