import { defaulted, defineSpec, integer, listOf, text } from '#protocol/spec.ts'

export const checkHealth = defineSpec({
  name: 'check_health',
  about:
    "Runs doctor on the run's hosts, and fails if it finds an error. The inventory's `nodemend_doctor_skip` applies.",
  args: {
    skip: defaulted(listOf(text), [], "The ids of doctor's checks to leave out."),
    timeout: defaulted(integer, 0, 'Seconds to wait for the errors to pass.'),
  },
  runOnce: true,
  driftResult: {},
})
