import { controlPlane } from '#test/support/sample-hosts.ts'

export default [
  {
    args: { components: 'etcd,kube-apiserver', state: 'stopped' },
    files: controlPlane,
    changes: ['stop kube-apiserver and hold it stopped', 'stop etcd and hold it stopped'],
  },
  {
    live: 'It needs a container runtime; test/agent/cluster/stale-credentials.ts and test/cluster/purge-proxy-env.test.ts cover it.',
  },
]
