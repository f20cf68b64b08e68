const dns =
  (missingDns, clusterDns = ['10.96.0.10']) =>
  ({ cp1 }) =>
    Object.assign(cp1, { missingDns, clusterDns })
const SCALED = { service: 'kube-system/kube-dns', deployment: 'kube-system/coredns', address: '10.96.0.10' }
const withoutKubeProxy =
  (cnis) =>
  ({ cp1 }) =>
    Object.assign(cp1.cluster, { cnis, kubeProxyAbsence: 'deleted' })

export const cases = {
  'CoreDNS is scaled to zero': [dns(SCALED), 'error missing-addon cp1'],
  'behind a cache on each node': [dns(SCALED, ['169.254.25.10']), 'error missing-addon cp1'],
  'pods ask another server': [dns(SCALED, ['10.96.0.53'])],
  'its Service is gone': [dns({ deployment: 'kube-system/coredns' }), 'error missing-addon cp1'],
  'Flannel needs kube-proxy': [
    withoutKubeProxy(['flannel']),
    ...['cp1', 'cp2', 'cp3', 'w1'].map((host) => `error missing-addon ${host}`),
  ],
  'Cilium does not': [withoutKubeProxy(['cilium'])],
}
