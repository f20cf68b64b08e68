import { defineSpec } from '#protocol/spec.ts'

export const reissueTokenSecrets = defineSpec({
  name: 'reissue_token_secrets',
  about:
    'Has a new token put into each service-account Secret whose token no current key signed. The Secret keeps its name.',
  args: {},
  returns: { secrets: 'Their names.' },
  cluster: true,
})
