import type { StoredSample } from '#lib/etcd/snapshot-facts.ts'
import { defaulted, defineSpec, defineStep, flag, optional, path, required, text } from '#protocol/spec.ts'
import { identity, lostMembers } from '../arguments.ts'

export const checkEtcdRestore = defineSpec({
  name: 'check_etcd_restore',
  about:
    'Verifies a backup, checks that it fits this cluster and that every host can take it, and says how old it is and ' +
    'what a restore would lose. It changes nothing.',
  args: {
    backup: required(text, 'A file on the controller, `HOST:PATH`, the name of a copy on the hosts, or `last`.'),
    identity,
    backup_dir: optional(path, 'Where to look for `last`. By default, every folder that a backup has gone to.'),
    lost_members: lostMembers,
    rebuild_host: optional(text, 'Which of several fresh hosts is to become the lost control plane.'),
    allow_unknown_cluster: defaulted(flag, false, 'Take a snapshot that does not show which cluster it is of.'),
  },
  returns: {
    'members, control_planes, nodes': 'The hosts that will have a member, that or an API server, or a kubelet.',
    'rebuild, moved': 'The host that is to be rebuilt, and whether its address differs from that of the lost one.',
    taken: 'When the backup was taken, if that is known.',
    lost: 'For each `kind` of object, how many were `created`, `changed` and `deleted` since, if that can be read.',
    revision: 'The revision that etcd will go on from.',
  },
  runOnce: true,
})

/** `name` is a path, or the name of a copy in the state folder. */
export const findEtcdCopy = defineStep<{ name: string }, { copy?: { path: string; revision: number } }>(
  'find_etcd_copy',
)

export const sendEtcdCopy = defineStep<{ path: string }>('send_etcd_copy')

export const checkRestoreOnHost = defineStep<{ size: number; version?: string; samples: StoredSample[] }>(
  'check_restore_on_host',
)
