import { defaulted, defineSpec, flag, oneOf, optional, required, signature, text } from '#protocol/spec.ts'

const wanted = {
  state: optional(oneOf('started', 'stopped', 'restarted', 'reloaded'), 'The last two start a unit that is stopped.'),
  enabled: optional(flag, 'Whether it starts at boot.'),
  masked: optional(flag, 'Whether it is barred from starting.'),
  daemon_reload: defaulted(flag, false, 'First make systemd read its unit files again.', ['daemon-reload']),
}

const returns = {
  name: 'The unit.',
  state: '`started` or `stopped`, if `state` was given.',
  enabled: 'Whether it starts at boot, if `enabled` was given.',
  status:
    'The properties of `systemctl show`, from before the task. Unless the task registers or tests its result, it may hold only the three states.',
}

export const systemd = defineSpec({
  name: 'systemd',
  aliases: ['systemd_service'],
  about: 'Starts, stops, enables or masks a systemd unit.',
  args: {
    name: optional(text, 'The unit.', ['service', 'unit']),
    ...wanted,
    daemon_reexec: defaulted(flag, false, 'First restart systemd itself.', ['daemon-reexec']),
  },
  returns,
  agent: signature<{ unread?: boolean }>(),
})

export const service = defineSpec({
  name: 'service',
  about: 'Starts, stops or enables a service, through systemd.',
  args: {
    name: required(text, 'The service.'),
    ...wanted,
    use: optional(oneOf('auto', 'systemd', 'systemd_service'), 'The service manager, which is always systemd.'),
  },
  returns,
})
