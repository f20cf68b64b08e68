import { sampleCluster } from '#test/support/sample-cluster.ts'

const PKI = '/etc/kubernetes/pki'
const node = sampleCluster({ keys: 'ecdsa', workers: {} }).cp1

export default [
  {
    module: 'mend_credentials',
    args: {},
    files: { ...node, [`${PKI}/etcd/peer.key`]: '', '/etc/kubernetes/scheduler.conf': 'clusters: [' },
    changes: [`write ${PKI}/etcd/peer.key`, `write ${PKI}/etcd/peer.crt`, 'write /etc/kubernetes/scheduler.conf'],
    refuses: { files: { ...node, [`${PKI}/sa.key`]: '' }, message: /sa\.key is empty, and .* never made again/ },
  },
  {
    module: 'lend_credentials',
    live: 'It needs the question of another host; test/agent/cluster/plane-files.ts covers it.',
  },
]
