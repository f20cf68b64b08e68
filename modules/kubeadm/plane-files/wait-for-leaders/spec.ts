import { defineSpec } from '#protocol/spec.ts'

export const waitForLeaders = defineSpec({
  name: 'wait_for_leaders',
  about:
    'Waits until a controller-manager and a scheduler renew their leases, which they do only some time after they are ' +
    "healthy. It passes over one that does not run on this host, and does nothing while this host's API is down.",
  args: {},
})
