import { isDict } from '#lib/data.ts'
import { argType, defaulted, listOf, optional, path, text } from '#protocol/spec.ts'

export const lostMembers = defaulted(listOf(text), [], 'The members that are gone for good, by name, host or id.')

/** What check_etcd_restore has decided. */
export interface RestorePlan {
  /** Where the backup is: on a host, or else on the controller. */
  source: { host?: string; path: string; sha256: string }
  members: string[]
  revision: number
  /** The host that is to be rebuilt, and whether it has another address than the lost one. */
  rebuild?: string
  moved: boolean
}

export const restorePlan = argType('what check_etcd_restore gives', (value) =>
  isDict(value) && isDict(value.source) ? (value as unknown as RestorePlan) : undefined,
)

export const identity = optional(path, 'The file with the age key of an encrypted backup.')
