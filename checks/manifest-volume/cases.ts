import { failApiServer } from '../../test/support/sample-plane-facts.ts'

export const cases = {
  'the wrong type': [
    ({ cp1 }) => failApiServer(cp1, { volumes: [{ volume: 'audit', cure: { kind: 'volume' } }] }),
    'error manifest-volume cp1 run fix-manifest --limit cp1',
  ],
  'its file is gone': [
    ({ cp1 }) => failApiServer(cp1, { volumes: [{ volume: 'audit' }] }),
    'error manifest-volume cp1',
  ],
}
