import { defaulted, defineSpec, flag } from '#protocol/spec.ts'

export const setFact = defineSpec({
  name: 'set_fact',
  about: 'Sets variables of the host for the rest of the run. Each argument is one variable.',
  args: { cacheable: defaulted(flag, false, 'Also keep them as facts, and in the fact cache.') },
  open: true,
  sets: 'arguments',
  drift: 'nothing',
  isPassive: true,
})
