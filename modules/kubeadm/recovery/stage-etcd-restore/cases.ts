export default [
  {
    live: 'It needs a real snapshot; test/controller/repairs/restore-etcd.test.ts and test/cluster/restore-etcd.test.ts cover it.',
  },
]
