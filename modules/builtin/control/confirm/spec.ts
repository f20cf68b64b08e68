import { defaulted, defineSpec, text } from '#protocol/spec.ts'

export const confirm = defineSpec({
  name: 'confirm',
  about: 'Shows what the rest of the playbook would change, and asks once. Without a terminal it needs --yes.',
  args: { prompt: defaulted(text, 'Go on?', 'The question.') },
  runOnce: true,
  confirms: true,
  drift: 'nothing',
})
