import { failApiServer } from '../../test/support/sample-plane-facts.ts'

export const cases = {
  'a flag that can go': [
    ({ cp1 }) =>
      failApiServer(cp1, { rejections: [{ kind: 'flag', name: 'port', cure: { kind: 'flag', flag: 'port' } }] }),
    'error manifest-flag cp1 run fix-manifest --limit cp1',
  ],
  'a bad value': [
    ({ cp1 }) => failApiServer(cp1, { rejections: [{ kind: 'value', name: 'v' }] }),
    'error manifest-flag cp1',
  ],
}
