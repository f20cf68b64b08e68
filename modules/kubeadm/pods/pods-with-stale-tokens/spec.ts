import { defineSpec, listOf, required, text } from '#protocol/spec.ts'

export const podsWithStaleTokens = defineSpec({
  name: 'pods_with_stale_tokens',
  about: "Finds this node's pods that have a service-account token from another key mounted.",
  args: { accepted: required(listOf(text), 'The ids of the current keys.') },
  returns: { uids: 'The UIDs of those pods.' },
})
