import { failApiServer, withVersions } from '../../test/support/sample-plane-facts.ts'

export const cases = {
  'a mistyped tag is no upgrade': [
    withVersions(({ cp2 }) => {
      cp2.versions.components[0].version = 'v1.43.3'
      failApiServer(cp2, { holdup: { image: 'ErrImagePull' } })
    }),
    'error manifest-image cp2',
  ],
}
