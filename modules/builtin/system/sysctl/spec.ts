import { defaulted, defineSpec, flag, oneOf, optional, path, required, text } from '#protocol/spec.ts'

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
    ignoreerrors: defaulted(flag, false, 'Skip parameters that the kernel does not have.'),
  },
  readsAhead: true,
})
