export const cases = {
  'a pending restart': [
    ({ cp2 }) => (cp2.pods[0].difference = cp2.pods[1].difference = 'is older'),
    'warning pending-restart cp2 run restart-control-plane --limit cp2 -e components=etcd,apiserver',
  ],
  'kube-vip after a renewal': [
    ({ cp2 }) => (cp2.stalePods = { 'kube-vip': 'was started before /etc/kubernetes/admin.conf last changed' }),
    'warning pending-restart cp2 exec cp2 -b -m static_pods -a components=kube-vip',
  ],
}
