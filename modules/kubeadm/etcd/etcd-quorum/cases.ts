export default [
  { module: ['etcd_quorum', 'judge_quorum'], live: 'It needs etcd; test/agent/cluster/quorum.ts covers it.' },
]
