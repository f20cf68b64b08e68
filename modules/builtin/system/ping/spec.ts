import { defaulted, defineSpec, text } from '#protocol/spec.ts'

export const ping = defineSpec({
  name: 'ping',
  about: 'Checks that the host can be reached and runs the agent.',
  args: { data: defaulted(text, 'pong', 'What to answer. `crash` makes the task fail.') },
  returns: { ping: 'The value of `data`.' },
  readsAhead: true,
})
