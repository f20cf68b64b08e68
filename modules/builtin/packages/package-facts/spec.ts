import { defaulted, defineSpec, listOf, oneOf, text } from '#protocol/spec.ts'

export const packageFacts = defineSpec({
  name: 'package_facts',
  about:
    'Sets `ansible_facts.packages`: for each name, a list of the installed packages with their `version` and `arch`.',
  args: {
    manager: defaulted(
      listOf(text),
      ['auto'],
      'Whom to ask: `auto`, `apt`, or `rpm`, which may be called `dnf`, `yum` or `zypper`.',
    ),
    strategy: defaulted(oneOf('first', 'all'), 'first', 'Take the first manager that has packages, or all of them.'),
  },
  returns: { ansible_facts: 'The fact `packages`.' },
  readsAhead: true,
})
