import { defineSpec, signature } from '#protocol/spec.ts'

export interface KindOfObject {
  kind: string
  count: number
  bytes: number
}

export const etcdContents = defineSpec({
  name: 'etcd_contents',
  about:
    'Counts the objects in etcd by their kind, and estimates their size from a sample. It needs no API and no quorum, ' +
    'and returns nothing of what the objects hold.',
  args: {},
  returns: {
    kinds: 'Each `kind` with its `count` and `bytes`, the largest first.',
    summary: 'The largest of them, in words.',
  },
  agent: signature<{}, { kinds: KindOfObject[]; summary: string }>(),
})
