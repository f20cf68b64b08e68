import { defaulted, defineSpec, flag, oneOf, optional, path, required, text } from '#protocol/spec.ts'

export const selinux = defineSpec({
  name: 'selinux',
  about: "Sets SELinux's mode and policy. To turn it on or off takes a reboot, which is left to the playbook.",
  args: {
    state: required(oneOf('enforcing', 'permissive', 'disabled'), 'The mode.'),
    policy: optional(text, 'The policy, such as targeted. Only `disabled` can do without one.'),
    configfile: defaulted(path, '/etc/selinux/config', 'The file to edit.', ['conf', 'file']),
    update_kernel_param: defaulted(flag, false, "Also add or remove the kernel's `selinux=0`, with grubby."),
  },
  returns: {
    reboot_required: 'Whether the mode takes effect only after a reboot.',
    state: 'The mode; also `policy` and `configfile`.',
  },
  readsAhead: true,
})
