import { defineSpec, listOf, required, text } from '#protocol/spec.ts'

export const waitForLeaders = defineSpec({
  name: 'wait_for_leaders',
  about:
    'Waits until a controller-manager and a scheduler renew their leases, which they do only some time after they are ' +
    "healthy. It does nothing while this host's API is down.",
  args: { components: required(listOf(text), 'The pods that should work. Only those two among them count.') },
})
