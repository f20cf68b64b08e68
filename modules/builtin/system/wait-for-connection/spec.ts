import { defaulted, defineSpec, number, optional } from '#protocol/spec.ts'
import { elapsed } from '../arguments.ts'

export const waitForConnection = defineSpec({
  name: 'wait_for_connection',
  about: 'Waits until the host can be reached and the agent starts on it. A preview skips it.',
  args: {
    timeout: defaulted(number, 600, 'Seconds to wait in all.'),
    delay: defaulted(number, 0, 'Seconds before the first attempt.'),
    sleep: defaulted(number, 1, 'Seconds between attempts.'),
    connect_timeout: optional(number, 'Seconds to wait for each attempt.'),
  },
  returns: { elapsed },
  guard: () => ({}),
})
