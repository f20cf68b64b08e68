import { defineSpec, listOf, required, text } from '#protocol/spec.ts'

export const verifyKubeconfigs = defineSpec({
  name: 'verify_kubeconfigs',
  about:
    'Logs in to the API with each kubeconfig, and fails if that is rejected. An API that is down is listed as not verified.',
  args: { paths: required(listOf(text), 'The kubeconfigs.') },
  returns: { answered: 'Whether the API has answered each.' },
})
