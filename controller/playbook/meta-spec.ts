import { defineSpec, oneOf, required } from '#protocol/spec.ts'

export const meta = defineSpec({
  name: 'meta',
  about: 'Steers the run itself.',
  freeForm: 'action',
  drift: 'nothing',
  args: {
    action: required(
      oneOf(
        'flush_handlers',
        'end_host',
        'end_role',
        'end_batch',
        'end_play',
        'clear_facts',
        'clear_host_errors',
        'refresh_inventory',
        'reset_connection',
        'noop',
      ),
      'What to do.',
    ),
  },
})
