// The part of the cluster's lock that needs no API: a leased file on each control plane and etcd host.
import { defineStep } from './spec.ts'

export type LockFileRequest =
  /** `renew` is for a host where the holder has had it. `hosts` are all where it has it, by their inventory names. */
  | { action: 'look' | 'take' | 'renew'; holder: string; seconds: number; hosts: string[] }
  /** With `run`, it frees the lock of that run, whichever process took it. */
  | { action: 'release'; holder?: string; run?: string }

export interface LockFileReply {
  /** The host's own name, which gives the same order in every inventory. Absent if the host keeps no such file. */
  node?: string
  /** Why it cannot be had. `version` differs after each renewal. */
  refusal?: { reason: string; version: string }
  /** Whose lock has run out here, or has just been released, and where else it was held. */
  former?: { holder: string; hosts: string[] }
}

export const lockFile = defineStep<LockFileRequest, LockFileReply>('lock_file')
