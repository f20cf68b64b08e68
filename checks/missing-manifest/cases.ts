import { loseManifest } from '../../test/support/sample-plane-facts.ts'

export const cases = {
  'it explains the member that the others find dead': [
    ({ cp1, cp2, cp3 }) => {
      cp3.lostManifests = [{ name: 'etcd', path: 'etcd.yaml', absence: 'is missing' }]
      delete cp3.etcd
      for (const { etcd } of [cp1, cp2]) etcd.members[2].health = 'refused'
    },
    'error missing-manifest cp3 run fix-manifest --limit cp3',
  ],
  'it explains the API': [
    ({ cp1 }) => loseManifest(cp1, { absence: 'is empty' }),
    'error missing-manifest cp1 run fix-manifest --limit cp1',
  ],
  'kubelet looks elsewhere': [
    ({ cp1 }) => loseManifest(cp1, { absence: 'is missing', elsewhere: 'p', obstacle: 'Point it back.' }),
    'error missing-manifest cp1',
  ],
}
