import { loseManifest } from '../../test/support/sample-plane-facts.ts'

export const cases = {
  'it explains the API': [
    ({ cp1 }) => loseManifest(cp1, { absence: 'is empty' }),
    'error missing-manifest cp1 run fix-manifest --limit cp1',
  ],
  'kubelet looks elsewhere': [
    ({ cp1 }) => loseManifest(cp1, { absence: 'is missing', elsewhere: 'p', obstacle: 'Point it back.' }),
    'error missing-manifest cp1',
  ],
}
