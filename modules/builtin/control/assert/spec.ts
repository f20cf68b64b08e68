import { anything, defaulted, defineSpec, flag, optional, required } from '#protocol/spec.ts'

export const assert = defineSpec({
  name: 'assert',
  checksRequired: true,
  about: 'Fails unless every condition holds.',
  args: {
    that: required(anything, 'A condition, or a list of them.'),
    fail_msg: optional(anything, 'What to say when one does not hold.', ['msg']),
    success_msg: optional(anything, 'What to say when all hold.'),
    quiet: defaulted(flag, false, 'Say nothing when all hold.'),
  },
  returns: { assertion: 'The condition that did not hold.' },
  expression: 'that',
  lazy: ['that', 'fail_msg', 'success_msg'],
  rerun: 'always',
})
