import { defaulted, defineSpec, oneOf, required, text } from '#protocol/spec.ts'

export const modprobe = defineSpec({
  name: 'modprobe',
  about: 'Loads or unloads a kernel module.',
  args: {
    name: required(text, 'The module.'),
    state: defaulted(oneOf('present', 'absent'), 'present', 'Whether it is loaded.'),
    params: defaulted(text, '', 'Its parameters, as `name=value` words.'),
    persistent: defaulted(
      oneOf('disabled', 'present', 'absent'),
      'disabled',
      'Whether /etc/modules-load.d and /etc/modprobe.d load it at boot; `disabled` leaves them alone.',
    ),
  },
  returns: { name: 'The module; also `state` and `params`, as given.' },
  readsAhead: true,
})
