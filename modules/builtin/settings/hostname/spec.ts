import { defineSpec, oneOf, optional, required, text } from '#protocol/spec.ts'

export const hostname = defineSpec({
  name: 'hostname',
  about: "Sets the host's name, now and at every boot. It does not edit /etc/hosts.",
  args: {
    name: required(text, 'The name.'),
    use: optional(
      oneOf('systemd', 'debian', 'alpine', 'redhat', 'sles', 'openrc'),
      'Whose files hold the name. The last three only write their file. By default it is systemd, if the host has that.',
    ),
  },
  returns: { name: 'The name.', ansible_facts: 'The new `hostname`, `nodename`, `fqdn` and `domain`.' },
  readsAhead: true,
})
