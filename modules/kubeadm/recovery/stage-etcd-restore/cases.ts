export default [
  {
    live: 'It needs a real snapshot; test/controller/repairs/restore-etcd.ts and test/cluster/restore-etcd.test.ts cover it.',
  },
]
