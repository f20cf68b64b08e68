import type { User } from '../api/host.ts'

/** A user other than the one that the agent runs as. */
export interface Identity extends User {
  groups: number[]
}

/** The effective user is the whole process's, so the work must be synchronous. */
export function actAs<T>(identity: Identity | undefined, work: () => T): T {
  if (!identity) return work()
  const own = { uid: process.geteuid!(), gid: process.getegid!(), groups: process.getgroups!() }
  process.setgroups!(identity.groups)
  process.setegid!(identity.gid)
  process.seteuid!(identity.uid)
  try {
    return work()
  } finally {
    process.seteuid!(own.uid)
    process.setegid!(own.gid)
    process.setgroups!(own.groups)
  }
}
