import type { Modules } from '../../module.ts'
import { checkDrain, cordon, evictPods, keepCordon } from './drain.ts'
import { checkEndpoint } from './endpoint.ts'
import { holdLock, releaseLock } from './lock.ts'
import { checkBoot } from './reboot/check-boot.ts'
import { expectBoot, finishBoot, verifyBoot } from './reboot/expected-boot.ts'
import { pendingReboot } from './reboot/pending-reboot.ts'
import { admitNode, armToken, shareKeys } from './reset/admit.ts'
import { cleanNetwork } from './reset/clean-network.ts'
import { findRemains, readRoster, removeGoneMember } from './reset/gone-host.ts'
import { finishJoin, joinNeeds, joinNode, prepareJoin } from './reset/join.ts'
import { judgeReset } from './reset/judge.ts'
import { deleteNode, removeMember } from './reset/leave.ts'
import { pullImages } from './reset/prove-join.ts'
import { identifyNode } from './reset/record.ts'
import { finishReset, recordNode } from './reset/save.ts'
import { viewCluster } from './reset/view-cluster.ts'
import { stopNode, unmountVolumes, wipeNode } from './reset/wipe.ts'
import { kubeletState, waitForNode } from './wait-for-node.ts'

export const modules: Modules = {
  check_drain: checkDrain,
  check_endpoint: checkEndpoint,
  wait_for_node: waitForNode,
  clean_network: cleanNetwork,
  delete_node: deleteNode,
  finish_reset: finishReset,
  pending_reboot: pendingReboot,
  check_boot: checkBoot,
  expect_boot: expectBoot,
  verify_boot: verifyBoot,
  finish_boot: finishBoot,

  // The steps of actions.
  cordon,
  evict_pods: evictPods,
  keep_cordon: keepCordon,
  kubelet_state: kubeletState,
  hold_lock: holdLock,
  release_lock: releaseLock,
  identify_node: identifyNode,
  view_cluster: viewCluster,
  judge_reset: judgeReset,
  record_node: recordNode,
  pull_images: pullImages,
  remove_member: removeMember,
  stop_node: stopNode,
  unmount_volumes: unmountVolumes,
  wipe_node: wipeNode,
  join_needs: joinNeeds,
  share_keys: shareKeys,
  admit_node: admitNode,
  arm_token: armToken,
  prepare_join: prepareJoin,
  join_node: joinNode,
  finish_join: finishJoin,
  read_roster: readRoster,
  find_remains: findRemains,
  remove_gone_member: removeGoneMember,
}
