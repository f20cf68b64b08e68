const metrics = ({ cp1, cp2 }, reason, seconds, pods = []) => {
  const service = { name: 'v1beta1.metrics.k8s.io', groupVersion: 'metrics.k8s.io/v1beta1', service: 'kube-system/m' }
  cp1.apiServices = cp2.apiServices = [{ ...service, reason, message: '', since: cp1.now - seconds * 1000, pods }]
}
const STARTING = [{ name: 'kube-system/m-1', state: 'in ContainerCreating on w1' }]

export const cases = {
  'its Service is gone': [(nodes) => metrics(nodes, 'ServiceNotFound', 1), 'error api-service cp1'],
  'it is scaled to zero': [(nodes) => metrics(nodes, 'MissingEndpoints', 20), 'error api-service cp1'],
  'its pod is starting': [(nodes) => metrics(nodes, 'MissingEndpoints', 20, STARTING), 'note api-service cp1'],
  'its pod never starts': [(nodes) => metrics(nodes, 'MissingEndpoints', 600, STARTING), 'error api-service cp1'],
  'the namespace that it holds is no cause of its own': [
    (nodes) => {
      metrics(nodes, 'ServiceNotFound', 3600)
      const discovery = 'unable to retrieve the complete list of server APIs: metrics.k8s.io/v1beta1: stale'
      nodes.cp1.terminating = [{ name: 'shop', since: nodes.cp1.now - 3_600_000, discovery, obstacles: [] }]
    },
    'error api-service cp1',
  ],
}
