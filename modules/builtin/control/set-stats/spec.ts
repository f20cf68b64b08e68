import { defaulted, defineSpec, flag, mapping } from '#protocol/spec.ts'

export const setStats = defineSpec({
  name: 'set_stats',
  about: "Keeps figures of the run's own, and prints what they have come to.",
  args: {
    data: defaulted(mapping, {}, 'The figures by name.'),
    per_host: defaulted(flag, false, 'Keep them for each host, and not for the run.'),
    aggregate: defaulted(flag, true, 'Add them to the earlier ones. Texts and lists are joined, and mappings merged.'),
  },
  returns: { ansible_stats: 'The arguments.' },
  rerun: 'always',
  drift: 'nothing',
})
