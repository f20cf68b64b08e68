import { defineSpec } from '#protocol/spec.ts'

export const releasePodAddresses = defineSpec({
  name: 'release_pod_addresses',
  about:
    "Deletes host-local's reservations of pod addresses whose sandbox the runtime does not know. It keeps those of " +
    'pods that are starting, and addresses that are still in use. It refuses if the runtime does not answer.',
  args: {},
  returns: { released: 'The addresses that it has released.' },
})
