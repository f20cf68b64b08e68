import { SMALL_TREE } from '../../../../test/support/sample-hosts.ts'

export default [
  {
    args: { paths: '/srv', recurse: true },
    files: SMALL_TREE,
    changes: [],
    result: { files: [{ path: '/srv/from/a' }, { path: '/srv/from/sub/b' }] },
  },
]
