// All that the agent's core needs of Kubernetes. It is one bundle, so that what a run did to the cluster can be undone
// after its controller has gone.
import type { ChangeHandlers } from '../changes/handler.ts'
import { tryAddress } from './address.ts'
import { apiCreate, apiDelete, apiPatch } from './api-objects.ts'
import { etcdCommitLog } from './etcd-commit-log.ts'
import { etcdCopy } from './etcd-copy.ts'
import { etcdDisarm, etcdMemberRemove, etcdMemberUpdate } from './etcd-members.ts'
import type { Change } from '#protocol/change.ts'
import { etcdMemberAdd, etcdMemberPromote } from './etcd-new-members.ts'
import { etcdRestore } from './etcd-restore.ts'
import { etcdCompact, etcdDefragment, etcdTestWrite } from './etcd-space.ts'
import { holdPod } from './hold-pod.ts'
import { pullImage } from './images.ts'
import { swapLockFile } from './lock-file.ts'
import { evict } from './evict.ts'
import { recreatePod, removePods, restartPod } from './pods.ts'
import { restartEtcd } from './restart-etcd.ts'
import { restartSandbox, trySandbox } from './sandboxes.ts'

export { openContainers } from '../clients/containers.ts'
export { openEtcd } from '../clients/etcd.ts'
export { openKubeApi } from '../clients/kube-api.ts'
export { findEtcd } from '../kubeadm/local-etcd.ts'
export { settlingAfter } from '../kubeadm/settling.ts'
export { isControlPlane } from '../kubeadm/static-pods.ts'

export const clusterHandlers = {
  address: tryAddress,
  'restart-pod': restartPod,
  'hold-pod': holdPod,
  'swap-lock-file': swapLockFile,
  'restart-etcd': restartEtcd,
  'remove-pods': removePods,
  'restart-sandbox': restartSandbox,
  'try-sandbox': trySandbox,
  'pull-image': pullImage,
  'api-patch': apiPatch,
  'api-create': apiCreate,
  'api-delete': apiDelete,
  'recreate-pod': recreatePod,
  evict,
  'etcd-copy': etcdCopy,
  'etcd-restore': etcdRestore,
  'etcd-commit-log': etcdCommitLog,
  'etcd-member-add': etcdMemberAdd,
  'etcd-member-promote': etcdMemberPromote,
  'etcd-member-update': etcdMemberUpdate,
  'etcd-member-remove': etcdMemberRemove,
  'etcd-disarm': etcdDisarm,
  'etcd-compact': etcdCompact,
  'etcd-defragment': etcdDefragment,
  'etcd-test-write': etcdTestWrite,
} satisfies Partial<ChangeHandlers<Change['kind']>>
