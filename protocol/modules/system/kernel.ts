import { defaulted, defineSpec, optional, required } from '../spec.ts'
import { flag, oneOf, path, text } from '../types.ts'

export const sysctl = defineSpec({
  name: 'sysctl',
  about: 'Keeps a kernel parameter in a sysctl file, and in the running kernel.',
  args: {
    name: required(text, 'The parameter, such as net.ipv4.ip_forward.', ['key']),
    value: optional(text, 'Its value.', ['val']),
    state: defaulted(oneOf('present', 'absent'), 'present', 'Whether the file has it.'),
    sysctl_file: defaulted(path, '/etc/sysctl.conf', 'The file.'),
    reload: defaulted(flag, true, 'Bring the running kernel in line with the whole file, if this parameter is not.'),
    sysctl_set: defaulted(flag, false, 'Set this parameter in the running kernel, even without `reload`.'),
    ignoreerrors: defaulted(flag, false, 'Pass over parameters that the kernel does not have.'),
  },
})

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
})
