import { defaulted, defineSpec, flag, optional, text } from '#protocol/spec.ts'

export const pendingReboot = defineSpec({
  name: 'pending_reboot',
  about:
    "Finds out whether another kernel would boot than the one that runs, or the distribution's reboot flag is set.",
  args: {
    kernel: optional(text, 'The release to run. By default, the newest installed one of the flavour that boots.'),
    again: defaulted(flag, false, 'Do not fail on a host that has already come back on the wrong kernel.'),
  },
  returns: {
    needed: 'Whether the host needs a reboot.',
    unverified: 'Whether an earlier run rebooted it but did not verify it.',
    reason: 'Why, or why not.',
    kernel: 'The release that is to run.',
  },
})
