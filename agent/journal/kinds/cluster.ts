import { apiCreate, apiDelete, apiPatch } from './cluster/api-objects.ts'
import { etcdCopy } from './cluster/etcd-copy.ts'
import { etcdMemberRemove, etcdMemberUpdate } from './cluster/etcd-members.ts'
import { evict } from './cluster/evict.ts'
import { recreatePod, removePods, restartPod } from './cluster/pods.ts'
import { restartEtcd } from './cluster/restart-etcd.ts'
import type { Kinds } from './kind.ts'

export const clusterKinds: Kinds<
  | 'restart-pod'
  | 'restart-etcd'
  | 'remove-pods'
  | 'api-patch'
  | 'api-create'
  | 'api-delete'
  | 'recreate-pod'
  | 'evict'
  | 'etcd-copy'
  | 'etcd-member-update'
  | 'etcd-member-remove'
> = {
  'restart-pod': restartPod,
  'restart-etcd': restartEtcd,
  'remove-pods': removePods,
  'api-patch': apiPatch,
  'api-create': apiCreate,
  'api-delete': apiDelete,
  'recreate-pod': recreatePod,
  evict,
  'etcd-copy': etcdCopy,
  'etcd-member-update': etcdMemberUpdate,
  'etcd-member-remove': etcdMemberRemove,
}
