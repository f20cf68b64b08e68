import { anything, defaulted, defineSpec, integer, optional, text } from '#protocol/spec.ts'

export const debug = defineSpec({
  name: 'debug',
  about: 'Prints a message or the value of an expression.',
  args: {
    msg: optional(anything, 'What to print.'),
    var: optional(text, 'An expression to print, without braces.'),
    verbosity: defaulted(integer, 0, 'The number of -v that it needs.'),
  },
  expression: 'var',
  rerun: 'always',
  drift: 'prints',
  isPassive: true,
})
