import { defineSpec } from '#protocol/spec.ts'

export const tokenKeys = defineSpec({
  name: 'token_keys',
  about:
    "Gives the ids of a control plane's service-account keys, and fails if it would reject the tokens that it signs.",
  args: {},
  returns: { accepted: 'The keys whose tokens the API server accepts.', signing: 'The keys that sign new tokens.' },
})
