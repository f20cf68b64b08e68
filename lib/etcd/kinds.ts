/** The resources that Kubernetes stores under another name than their plural. */
const STORED_AS = new Map([
  ['minions', 'nodes'],
  ['controllers', 'replicationcontrollers'],
  ['ingress', 'ingresses'],
  ['podsecuritypolicy', 'podsecuritypolicies'],
  ['services/specs', 'services'],
  ['services/endpoints', 'endpoints'],
])

/** The API server's own records. */
const NO_OBJECTS = new Set(['masterleases', 'peerserverleases', 'ranges'])

/** The resource that a key of etcd holds an object of, as kubectl names it: `pods`, `certificates.cert-manager.io`. */
export function kindOfKey(key: string): string | undefined {
  const [, first, second, rest] = /^\/registry\/([^/]+)\/([^/]+)(\/.+)?$/s.exec(key) ?? []
  if (!first || NO_OBJECTS.has(first)) return undefined
  // A group's name always has a dot, and a resource's never.
  if (first.includes('.')) return rest && `${second}.${first}`
  return STORED_AS.get(`${first}/${second}`) ?? STORED_AS.get(first) ?? first
}
