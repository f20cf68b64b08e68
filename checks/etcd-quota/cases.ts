const fill = ({ cp2 }, size, quota = 1000) => {
  Object.assign(cp2.etcd.status, { size, sizeInUse: size / 2 })
  cp2.etcdMetrics = { quota, started: 0, fsyncs: { total: 0, over: {} } }
}

export const cases = {
  'there is room': [(nodes) => fill(nodes, 790)],
  'it is nearly full': [(nodes) => fill(nodes, 850), 'warning etcd-quota cp2 run compact-etcd'],
  'it has no quota': [(nodes) => fill(nodes, 850, -1)],
  'the alarm is told once': [
    (nodes) => (
      fill(nodes, 1000),
      (nodes.cp1.etcd.alarms = nodes.cp2.etcd.alarms = [{ memberId: '1', alarm: 'NOSPACE' }])
    ),
    'error etcd-members cp1 run compact-etcd',
  ],
}
