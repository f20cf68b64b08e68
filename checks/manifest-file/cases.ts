import { failApiServer } from '../../test/support/sample-plane-facts.ts'

export const cases = {
  'not mounted': [
    ({ cp1 }) =>
      failApiServer(cp1, {
        files: [{ flag: 'audit-policy-file', problem: 'is not mounted', cure: { kind: 'mount' } }],
      }),
    'error manifest-file cp1 run fix-manifest --limit cp1',
  ],
  missing: [
    ({ cp1 }) => failApiServer(cp1, { files: [{ flag: 'encryption-provider-config', problem: 'is missing' }] }),
    'error manifest-file cp1',
  ],
}
