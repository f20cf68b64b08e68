// Facts about manifests, credentials and versions, for the cases of several checks.
const PATH = '/etc/kubernetes/manifests/kube-apiserver.yaml'
const COMPONENTS = ['kube-apiserver', 'kube-controller-manager', 'kube-scheduler']

/** Its API server has ended, for these faults of its pod. */
export function failApiServer(node, faults) {
  node.podFaults = [
    { name: 'kube-apiserver', path: PATH, files: [], volumes: [], rejections: [], holdup: {}, ...faults },
  ]
  Object.assign(node.pods[1], { running: false, difference: 'has exited with status 1' })
  Object.assign(node, { cluster: undefined, api: { health: 'refused' } })
}

export function loseManifest(node, loss) {
  node.lostManifests = [{ name: 'kube-apiserver', path: PATH, ...loss }]
  node.pods.splice(1, 1)
  Object.assign(node, { cluster: undefined, api: { health: 'its manifest is lost' } })
}

export const lostCredential = (more) => ({
  name: 'apiserver',
  kind: 'leaf',
  path: '/etc/kubernetes/pki/apiserver.crt',
  problem: 'it is missing',
  isMisfit: false,
  users: ['kube-apiserver'],
  ...more,
})

/** Gives everything one version, and then lets `edit` change some. */
export const withVersions = (edit) => (nodes) => {
  const kubelets = {}
  for (const node of Object.values(nodes)) {
    const components = node.pods ? COMPONENTS.map((name) => ({ name, version: 'v1.34.3' })) : []
    node.versions = { components, kubeadm: 'v1.34.3', kubelet: {} }
    kubelets[node.name] = 'v1.34.3'
  }
  nodes.cp1.clusterVersions = { configured: 'v1.34.3', kubelets }
  edit(nodes, nodes.cp1.clusterVersions)
}

export function upgrade(node, version) {
  node.versions.kubeadm = version
  for (const component of node.versions.components) component.version = version
}
