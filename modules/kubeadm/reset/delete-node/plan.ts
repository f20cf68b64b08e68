import type { Planner } from '#agent/api/plan.ts'
import { nodePath, type Node } from '#agent/formats/kube-objects.ts'
import type * as specs from './spec.ts'

export const deleteNode: Planner<typeof specs.deleteNode> = async ({ node }, host) => {
  const path = nodePath(node)
  const currentUid = async () => (await host.api().get<Node>(path))?.metadata.uid
  const uid = await currentUid()
  if (!uid) return {}
  const until = async () => (await currentUid()) !== uid || 'a finalizer holds it'
  return { changes: [{ kind: 'api-delete', path, uid }], waits: [{ what: `node ${node} to go`, timeout: 120, until }] }
}
