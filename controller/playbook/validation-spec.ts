import { anything, defaulted, defineSpec, mapping, required } from '#protocol/spec.ts'

export const validateArgumentSpec = defineSpec({
  name: 'validate_argument_spec',
  about: 'Fails unless the variables fit an argument spec. A role that has a spec begins with this task.',
  args: {
    argument_spec: required(anything, 'The `options` of an argument spec.'),
    provided_arguments: defaulted(mapping, {}, 'Values to check in place of the variables of the same names.'),
    validate_args_context: defaulted(mapping, {}, 'Whose spec it is. It is only given back.'),
  },
  returns: { argument_errors: 'What does not fit.' },
  lazy: ['argument_spec'],
  rerun: 'always',
  drift: 'nothing',
})
