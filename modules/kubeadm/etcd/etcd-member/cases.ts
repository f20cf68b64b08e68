export default [
  { live: 'It needs etcd; test/agent/cluster/etcd-member.ts and test/cluster/own-repairs.test.ts cover it.' },
]
