import { clusterLock } from './cluster-lock.ts'
import { drain } from './drain.ts'
import { checkEndpoint } from './endpoint.ts'
import { checkGoneHost, removeGoneHost } from './gone-host/index.ts'
import { maintenanceWindow } from './maintenance-window.ts'
import { checkReset, kubeadmJoin, kubeadmReset, leaveEtcd, pullImages, saveNode } from './reset.ts'
import { waitForNode } from './wait-for-node.ts'

export const actions = {
  cluster_lock: clusterLock,
  drain,
  wait_for_node: waitForNode,
  check_endpoint: checkEndpoint,
  maintenance_window: maintenanceWindow,
  check_reset: checkReset,
  save_node: saveNode,
  pull_images: pullImages,
  leave_etcd: leaveEtcd,
  kubeadm_reset: kubeadmReset,
  kubeadm_join: kubeadmJoin,
  check_gone_host: checkGoneHost,
  remove_gone_host: removeGoneHost,
}
