import { defineSpec } from '#protocol/spec.ts'

export const serviceFacts = defineSpec({
  name: 'service_facts',
  about: "Lists the host's services in the fact `services`.",
  args: {},
  returns: {
    ansible_facts:
      'In `services`, the `name`, `state`, `status` and `source` of each, under a name such as `ssh.service`.',
  },
  drift: 'nothing',
  readsAhead: true,
})
