import { defaulted, defineSpec, listOf, required, text } from '#protocol/spec.ts'

export const addHost = defineSpec({
  name: 'add_host',
  about: 'Adds a host to the inventory for the rest of the run. Other arguments become its variables.',
  args: {
    name: required(text, 'Its name, with a port if need be.', ['host', 'hostname']),
    groups: defaulted(listOf(text), [], 'The groups that it joins.', ['group', 'groupname']),
  },
  open: true,
  sets: 'inventory',
  runOnce: true,
  rerun: 'always',
  drift: 'nothing',
})
