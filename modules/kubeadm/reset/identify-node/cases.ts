import { controlPlane } from '../../../../test/support/sample-hosts.ts'

export default [
  {
    args: {},
    files: controlPlane,
    changes: [],
    result: { name: 'cp1', peerUrls: ['https://192.0.2.11:2380'] },
  },
]
