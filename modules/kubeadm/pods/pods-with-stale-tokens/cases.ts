import { controlPlane } from '../../../../test/support/sample-hosts.ts'

const node = controlPlane()
const podWithToken = (uid, kid) => ({
  [`/var/lib/kubelet/pods/${uid}/volumes/kubernetes.io~projected/api/token`]: `${Buffer.from(JSON.stringify({ kid })).toString('base64url')}.claims.signature`,
})

export default [
  {
    args: { accepted: ['key'] },
    files: { ...node, ...podWithToken('fresh', 'key'), ...podWithToken('stale', 'old key') },
    changes: [],
    result: { uids: ['stale'] },
  },
]
