import t from 'tap'
import { kindOfKey } from '#lib/etcd/kinds.ts'

t.test('a key of etcd gives the kind of its object', async (t) => {
  const kinds = {
    '/registry/pods/default/web': 'pods',
    '/registry/minions/cp1.example.org': 'nodes',
    '/registry/clusterroles/system:node': 'clusterroles',
    '/registry/services/specs/default/web': 'services',
    '/registry/services/endpoints/default/web': 'endpoints',
    '/registry/ingress/default/web': 'ingresses',
    '/registry/cert-manager.io/certificates/default/web': 'certificates.cert-manager.io',
    '/registry/apiregistration.k8s.io/apiservices/v1.': 'apiservices.apiregistration.k8s.io',
    '/registry/masterleases/10.0.0.1': undefined,
    '/registry/ranges/serviceips': undefined,
    '/registry/health': undefined,
    '/calico/ipam/v2': undefined,
    compact_rev_key: undefined,
  }
  for (const [key, kind] of Object.entries(kinds)) t.equal(kindOfKey(key), kind, key)
})
