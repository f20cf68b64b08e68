import { defineSpec, defineStep, type ArgsOf } from '#protocol/spec.ts'
import { ignore_preflight_errors } from '../../reset/arguments.ts'
import type { ClusterView } from '../../reset/model.ts'
import { join } from '../arguments.ts'
import type { PlanePattern } from '../model.ts'

export const joinCluster = defineSpec({
  name: 'join_cluster',
  about:
    "Runs `kubeadm join` without any proxy. A control plane also gets its peer's own flags and the files that flags name, " +
    'and is waited for. The token lasts until the enclosing block ends, and at most 15 minutes.',
  args: { join, ignore_preflight_errors },
})

export const finishJoining = defineSpec({
  name: 'finish_joining',
  about: 'Deletes the record of `join_cluster`, once the node has been verified.',
  args: {},
})

export type Joining = ArgsOf<typeof joinCluster> & {
  view: ClusterView
  token: string
  certificate_key?: string
  pattern?: PlanePattern
  preview: boolean
}

export const readPlanePattern = defineStep<{}, { pattern: PlanePattern }>('read_plane_pattern')

export const checkJoin = defineStep<Joining>('check_join')

export const runJoin = defineStep<Joining>('run_join')

export const recordJoin = defineStep<{}>('record_join')
