import { defaulted, defineSpec, listOf, required, text } from '#protocol/spec.ts'

export const groupBy = defineSpec({
  name: 'group_by',
  about: 'Puts the host in a group for the rest of the run.',
  args: {
    key: required(text, 'The name of the group.'),
    parents: defaulted(listOf(text), ['all'], 'The groups above it.'),
  },
  sets: 'inventory',
  rerun: 'always',
  drift: 'nothing',
})
