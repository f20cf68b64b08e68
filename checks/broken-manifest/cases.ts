import { failApiServer, loseManifest } from '../../test/support/sample-plane-facts.ts'

export const cases = {
  'it explains the API': [
    ({ cp1 }) => loseManifest(cp1, { damage: 'line 3' }),
    'error broken-manifest cp1 run fix-manifest --limit cp1',
  ],
  "another pod's is left to a person": [
    ({ w1 }) => (w1.lostManifests = [{ name: 'nginx-proxy', path: 'p', damage: 'line 3', obstacle: 'Correct it.' }]),
    'error broken-manifest w1',
  ],
  'only kubelet knows why': [
    ({ cp1 }) => failApiServer(cp1, { holdup: { refusal: 'invalid pod' } }),
    'error broken-manifest cp1',
  ],
}
