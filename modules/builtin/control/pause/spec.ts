import { defaulted, defineSpec, flag, number, optional, text } from '#protocol/spec.ts'

export const pause = defineSpec({
  name: 'pause',
  about: 'Waits for a time, or for an answer. Without a terminal a prompt is skipped with a warning.',
  args: {
    seconds: optional(number, 'How long to wait.'),
    minutes: optional(number, 'How long to wait.'),
    prompt: optional(text, 'What to ask.'),
    echo: defaulted(flag, true, 'Show what is typed.'),
  },
  returns: { user_input: 'The answer.', delta: 'The seconds that it waited.' },
  guard: (given) => ((given.seconds ?? given.minutes) === undefined ? undefined : { isGeneral: true }),
  runOnce: true,
  drift: 'nothing',
})
