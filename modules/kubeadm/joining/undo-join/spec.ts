import { defineSpec, defineStep } from '#protocol/spec.ts'
import type { NodeIdentity } from '../../reset/model.ts'

export const undoJoin = defineSpec({
  name: 'undo_join',
  about:
    "Takes back a `join_cluster` that has failed or was cut short: it removes the host's etcd member, resets the host " +
    'and deletes its Node. Any other host skips it.',
  args: {},
})

export const findFailedJoin = defineStep<{}, NodeIdentity>('find_failed_join')

export const recordFailedJoin = defineStep<{}>('record_failed_join')

export const forgetFailedJoin = defineStep<{}>('forget_failed_join')
