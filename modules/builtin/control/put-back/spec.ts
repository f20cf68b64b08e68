import { defineSpec } from '#protocol/spec.ts'

export const putBack = defineSpec({
  name: 'put_back',
  about:
    'In a `rescue`, undoes what the tasks of that block changed for this host, repeats their restarts and waits for ' +
    'those. A command is not undone, and is listed as left behind.',
  args: {},
})
