import { defaulted, defineSpec, flag, listOf, number, optional, path, signature, text } from '#protocol/spec.ts'

export const setup = defineSpec({
  name: 'setup',
  aliases: ['gather_facts'],
  about: 'Gathers facts: the distribution, kernel, user, time, processors, memory, disks, mounts and network.',
  args: {
    gather_subset: defaulted(
      listOf(text),
      ['all'],
      "Any of `all`, `min`, `hardware`, `network`, `virtual` and Ansible's smaller subsets, or the name of a fact; `!` leaves one out.",
    ),
    filter: defaulted(listOf(text), [], 'Keep only the facts that match one of these globs.'),
    fact_path: defaulted(path, '/etc/ansible/facts.d', 'The folder of the `*.fact` files that make `ansible_local`.'),
    gather_timeout: defaulted(number, 10, 'Seconds to wait for each program that is asked.'),
    parallel: optional(flag, 'It has no effect, since there is only one module that gathers facts.'),
  },
  returns: { ansible_facts: 'The facts, which also become variables of the host.' },
  agent: signature<{ interpreter?: string }>(),
  gathersFacts: true,
  drift: 'nothing',
  readsAhead: true,
})
