import { anything, defaulted, defineSpec } from '#protocol/spec.ts'

export const fail = defineSpec({
  name: 'fail',
  about: 'Fails with a message.',
  args: { msg: defaulted(anything, 'Failed as requested from task', 'The message.') },
  drift: 'condition',
})
