import type * as specs from '../../../../protocol/modules/disruption/shared.ts'
import { logsWork } from '../../../cluster/pod-logs.ts'
import { isReady, nodePath, type Node } from '../../../formats/kube-objects.ts'
import type { Module, Wait } from '../../module.ts'

export const waitForNode: Module<typeof specs.waitForNode> = async ({ node: name, boot_id, logs, timeout }, host) => {
  const until = async () => {
    const node = await host.api().get<Node>(nodePath(name))
    if (!node) return 'it is not registered'
    // kubelet reports both in one write, so a Ready from before the reboot comes with the old id.
    if (boot_id && node.status?.nodeInfo?.bootID !== boot_id) return 'kubelet has not reported since the boot'
    const condition = node.status?.conditions?.find(({ type }) => type === 'Ready')
    return isReady(node) || (condition?.message ?? 'kubelet has not reported')
  }
  // Inside a wait, an API that does not answer would not make the controller turn to another.
  await until()
  const ready: Wait = { what: `node ${name} to be Ready`, timeout, until, hint: 'See `journalctl -u kubelet` there.' }
  return { waits: logs ? [ready, logsWork(host, name)] : [ready] }
}
