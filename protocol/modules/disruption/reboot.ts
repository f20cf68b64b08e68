import { parseWindow } from '../../window.ts'
import { defaulted, defineSpec, optional, required } from '../spec.ts'
import { argType, flag, integer, listOf, oneOf, path, text } from '../types.ts'

const kernel = required(text, 'The release that is to run, as `uname -r` gives it.')

export const pendingReboot = defineSpec({
  name: 'pending_reboot',
  about:
    "Finds out whether another kernel would boot than the one that runs, or the distribution's reboot flag is set.",
  args: {
    kernel: optional(
      text,
      'The release that is to run. By default, the newest installed one of the flavour that boots.',
    ),
    again: defaulted(flag, false, 'Do not fail on a host that has already come back on the wrong kernel.'),
  },
  returns: {
    needed: 'Whether the host needs a reboot.',
    unverified: 'Whether an earlier run rebooted it and did not see it work again.',
    reason: 'Why, or why not.',
    kernel: 'The release that is to run.',
  },
})

export const checkBoot = defineSpec({
  name: 'check_boot',
  about: 'Fails if the host would not come back from a reboot as a working node. What cannot be told is unverified.',
  args: {
    kernel,
    skip: defaulted(
      listOf(oneOf('boot_entry', 'modules', 'swap', 'sysctls', 'certificates')),
      [],
      'Checks to leave out.',
    ),
  },
})

export const maintenanceWindow = defineSpec({
  name: 'maintenance_window',
  about: "Fails outside a weekly window, by the controller's clock. A preview only warns.",
  args: {
    window: required(
      argType('days, hours and a zone, such as "sat,sun 22:00-04:00 Europe/Berlin"', parseWindow),
      'One text, or a mapping of `days`, `hours` and `zone`. By default every day, all day, in UTC.',
    ),
  },
  guard: () => ({ before: true }),
})

export const expectBoot = defineSpec({
  name: 'expect_boot',
  about: 'Records on the host that it is about to boot this kernel, so that no later run reboots it in a loop.',
  args: { kernel },
})

export const verifyBoot = defineSpec({
  name: 'verify_boot',
  about: 'Fails unless the host runs this kernel and has these paths, and waits for its control plane, if it has one.',
  args: {
    kernel,
    require_paths: defaulted(listOf(path), [], 'Paths that must exist, such as /proc/1/ns/cgroup.'),
    timeout: defaulted(integer, 30, 'Seconds to wait for the paths.'),
  },
  returns: { boot_id: 'The id of the present boot.' },
})

export const finishBoot = defineSpec({
  name: 'finish_boot',
  about: 'Drops the record of `expect_boot`, once the node has been seen to work.',
  args: {},
})
