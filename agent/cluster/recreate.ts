import type { ChangeOf } from '../../protocol/change.ts'
import type { Pod } from '../formats/kube-objects.ts'

export function recreate({ metadata, spec }: Pod): ChangeOf<'recreate-pod'>[] {
  const { namespace = 'default', name, labels = {}, deletionTimestamp } = metadata
  if (!spec.nodeName || deletionTimestamp) return []
  // Its successor has other values for these.
  const { 'controller-revision-hash': _hash, 'pod-template-generation': _generation, ...lasting } = labels
  return [{ kind: 'recreate-pod', namespace, name, node: spec.nodeName, labels: lasting }]
}
