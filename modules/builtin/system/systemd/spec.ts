import type { Dict } from '#lib/data.ts'
import { defaulted, defineSpec, flag, oneOf, optional, signature, text } from '#protocol/spec.ts'

const MANAGERS = ['systemd', 'systemd_service', 'service']
const FOR_INIT_SCRIPTS = 'It is for init scripts, and is ignored with a warning, as Ansible does under systemd.'

const wanted = {
  state: optional(oneOf('started', 'stopped', 'restarted', 'reloaded'), 'The last two start a unit that is stopped.'),
  enabled: optional(flag, 'Whether it starts at boot.'),
  masked: optional(flag, 'Whether it is barred from starting.'),
  daemon_reload: defaulted(flag, false, 'First make systemd read its unit files again.', ['daemon-reload']),
  daemon_reexec: defaulted(flag, false, 'First restart systemd itself.', ['daemon-reexec']),
  scope: defaulted(
    oneOf('system', 'user', 'global'),
    'system',
    "Whose unit it is: the host's, the task user's or every user's.",
  ),
  no_block: defaulted(flag, false, 'Do not wait until it has started or stopped.'),
  force: defaulted(flag, false, 'Replace the links that are in the way of `enabled` or `masked`.'),
}

const returns = {
  name: 'The unit.',
  state: '`started` or `stopped`, if `state` was given.',
  enabled: 'Whether it starts at boot, if `enabled` was given.',
  status:
    'The properties of `systemctl show`, from before the task. Unless the task registers or tests its result, it may hold only the three states.',
}

const mayFindNothingToDo = ({ state, daemon_reload }: Dict) =>
  state !== 'restarted' && state !== 'reloaded' && !daemon_reload

export const systemd = defineSpec({
  name: 'systemd',
  aliases: ['systemd_service'],
  about: 'Starts, stops, enables or masks a systemd unit.',
  args: {
    name: optional(text, 'The unit.', ['service', 'unit']),
    ...wanted,
  },
  returns,
  agent: signature<{ unread?: boolean }>(),
  readsAhead: mayFindNothingToDo,
})

export const service = defineSpec({
  name: 'service',
  about: 'Starts, stops or enables a service, through systemd.',
  args: {
    name: optional(text, 'The service. Only a reload of systemd needs none.'),
    ...wanted,
    use: optional(
      oneOf('auto', ...MANAGERS, ...MANAGERS.map((name) => `ansible.builtin.${name}`)),
      'The service manager, which is always systemd.',
    ),
    arguments: optional(text, FOR_INIT_SCRIPTS, ['args']),
    pattern: optional(text, FOR_INIT_SCRIPTS),
    runlevel: optional(text, FOR_INIT_SCRIPTS),
    sleep: optional(text, FOR_INIT_SCRIPTS),
  },
  returns,
  readsAhead: mayFindNothingToDo,
})
