import {
  argType,
  defaulted,
  defineSpec,
  listOf,
  number,
  oneOf,
  optional,
  path,
  text,
  toNumber,
} from '#protocol/spec.ts'
import { elapsed } from '../arguments.ts'

const port = argType('a port from 1 to 65535', (value) => {
  const given = toNumber(value) ?? 0
  return Number.isInteger(given) && given >= 1 && given <= 65535 ? given : undefined
})

const TCP_STATES = ['ESTABLISHED', 'FIN_WAIT1', 'FIN_WAIT2', 'SYN_RECV', 'SYN_SENT', 'TIME_WAIT'] as const

export const waitFor = defineSpec({
  name: 'wait_for',
  about: 'Waits on the host for a port or a file, or without either for `timeout` seconds. A preview skips it.',
  args: {
    host: defaulted(text, '127.0.0.1', 'The address to connect to.'),
    port: optional(port, 'The TCP port.'),
    path: optional(path, 'The file, in place of a port.'),
    state: defaulted(
      oneOf('started', 'present', 'stopped', 'absent', 'drained'),
      'started',
      'Wait for it to come or to go, or until nothing is connected to the port.',
    ),
    active_connection_states: defaulted(
      listOf(oneOf(...TCP_STATES)),
      [...TCP_STATES],
      'The connections that `drained` waits for.',
    ),
    exclude_hosts: optional(listOf(text), 'The clients that `drained` does not wait for.'),
    search_regex: optional(text, 'A pattern that the file, or what the port sends, must hold.'),
    timeout: defaulted(number, 300, 'Seconds to wait in all.'),
    delay: defaulted(number, 0, 'Seconds before the first attempt.'),
    sleep: optional(number, 'Seconds between attempts. By default, from a quarter of a second to one.'),
    connect_timeout: defaulted(number, 5, 'Seconds to wait for each connection.'),
    msg: optional(text, 'The message, should the time run out.'),
  },
  returns: { elapsed, match_groups: 'The groups of `search_regex`; the named ones are in `match_groupdict`.' },
  guard(given) {
    // A wait for something to stop, or for a line in a file, is part of the change, so a rollback does not repeat it.
    if (['stopped', 'absent', 'drained'].includes(String(given.state)) || (given.path && given.search_regex))
      return undefined
    return {
      isGeneral: true,
      // A file that the run made, or the port of a service that it started, is not going to come.
      cancelledBy: (change) =>
        given.port
          ? change.kind === 'unit' && change.action === 'stop'
          : change.kind === 'remove' && change.path === String(given.path),
    }
  },
  skipsPreview: true,
})
