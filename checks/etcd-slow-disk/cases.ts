const synced =
  (total, over) =>
  ({ cp1 }) =>
    (cp1.etcdMetrics = { quota: 0, started: cp1.now - 3_600_000, fsyncs: { total, over } })

export const cases = {
  'a busy disk': [synced(10_000, { 8: 4000, 128: 300, 512: 50 })],
  'a slow boot': [synced(300, { 128: 100, 512: 50 })],
  'it stalls now and then': [synced(10_000, { 128: 200, 512: 150 }), 'warning etcd-slow-disk cp1'],
  'a slow disk explains a slow API': [
    (nodes) => (synced(10_000, { 128: 900, 512: 0 })(nodes), (nodes.cp1.api.milliseconds = 1500)),
    'warning etcd-slow-disk cp1',
  ],
}
