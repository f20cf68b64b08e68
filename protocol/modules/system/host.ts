import { defaulted, defineSpec, optional } from '../spec.ts'
import { argType, listOf, number, oneOf, path, text, toNumber } from '../types.ts'

const port = argType('a port from 1 to 65535', (value) => {
  const given = toNumber(value) ?? 0
  return Number.isInteger(given) && given >= 1 && given <= 65535 ? given : undefined
})
const elapsed = 'The seconds that it took.'

export const reboot = defineSpec({
  name: 'reboot',
  about: 'Reboots the host, and waits until it answers with a new boot id. A resumed run does not reboot it again.',
  args: {
    reboot_timeout: defaulted(number, 600, 'Seconds to wait for the new boot, and again for `test_command`.', [
      'reboot_timeout_sec',
    ]),
    connect_timeout: optional(number, 'Seconds to wait for each attempt to connect.', ['connect_timeout_sec']),
    pre_reboot_delay: defaulted(number, 0, 'Seconds to wait before the reboot.'),
    post_reboot_delay: defaulted(number, 0, 'Seconds to wait before the first attempt to connect.'),
    test_command: optional(text, 'A shell command that succeeds once the host is ready.'),
    reboot_command: optional(text, 'A shell command to use in place of `systemctl reboot`.'),
    msg: defaulted(text, 'Reboot by nodemend', 'The reason, for the system log.'),
  },
  returns: { rebooted: 'Whether the host was rebooted.', elapsed },
})

export const waitFor = defineSpec({
  name: 'wait_for',
  about: 'Waits on the host for a port or a file, or without either for `timeout` seconds. A preview skips it.',
  args: {
    host: defaulted(text, '127.0.0.1', 'The address to connect to.'),
    port: optional(port, 'The TCP port.'),
    path: optional(path, 'The file, in place of a port.'),
    state: defaulted(oneOf('started', 'present', 'stopped', 'absent'), 'started', 'Wait for it to come, or to go.'),
    search_regex: optional(text, 'A pattern that the file, or what the port sends, must hold.'),
    timeout: defaulted(number, 300, 'Seconds to wait in all.'),
    delay: defaulted(number, 0, 'Seconds before the first look.'),
    sleep: optional(number, 'Seconds between looks, if not a quarter to one.'),
    connect_timeout: defaulted(number, 5, 'Seconds to wait for each connection.'),
    msg: optional(text, 'The message, should the time run out.'),
  },
  returns: { elapsed, match_groups: 'The groups of `search_regex`; the named ones are in `match_groupdict`.' },
  // What is to go, or to be written, belongs to the middle of the change.
  guard: ({ state, path, search_regex }) =>
    state === 'stopped' || state === 'absent' || (path && search_regex) ? undefined : { isGeneral: true },
})

export const waitForConnection = defineSpec({
  name: 'wait_for_connection',
  about: 'Waits until the host can be reached and runs the agent. A preview skips it.',
  args: {
    timeout: defaulted(number, 600, 'Seconds to wait in all.'),
    delay: defaulted(number, 0, 'Seconds before the first attempt.'),
    sleep: defaulted(number, 1, 'Seconds between attempts.'),
    connect_timeout: optional(number, 'Seconds to wait for each attempt.'),
  },
  returns: { elapsed },
  guard: () => ({}),
})

export const ping = defineSpec({
  name: 'ping',
  about: 'Checks that the host can be reached and runs the agent.',
  args: { data: defaulted(text, 'pong', 'What to answer.') },
  returns: { ping: 'The value of `data`.' },
})

export const setup = defineSpec({
  name: 'setup',
  aliases: ['gather_facts'],
  about: 'Gathers facts: the distribution, kernel, user, time, processors, memory, mounts and network.',
  args: {
    gather_subset: defaulted(
      listOf(text),
      ['all'],
      'Any of `all`, `min`, `hardware`, `network` and `virtual`, or the name of a fact; `!` leaves one out.',
    ),
    filter: defaulted(listOf(text), [], 'Keep only the facts that match one of these globs.'),
    fact_path: defaulted(path, '/etc/ansible/facts.d', 'The folder of the `*.fact` files that make `ansible_local`.'),
    gather_timeout: defaulted(number, 10, 'Seconds to wait for each program that is asked.'),
  },
  returns: { ansible_facts: 'The facts, which also become variables of the host.' },
})
