import type { CommandOutcome } from '#protocol/change.ts'
import { defaulted, defineSpec, defineStep, listOf, number, optional, path, text } from '#protocol/spec.ts'
import { elapsed } from '../arguments.ts'

export const reboot = defineSpec({
  name: 'reboot',
  about: 'Reboots the host, and waits until it answers with a new boot id. A resumed run does not reboot it again.',
  args: {
    reboot_timeout: defaulted(number, 600, 'Seconds to wait for the new boot, and again for `test_command`.', [
      'reboot_timeout_sec',
    ]),
    connect_timeout: optional(number, 'Seconds to wait for each attempt to connect.', ['connect_timeout_sec']),
    pre_reboot_delay: defaulted(number, 0, 'Seconds to wait before the reboot.'),
    post_reboot_delay: defaulted(number, 0, 'Seconds to wait before the first attempt to connect.'),
    test_command: optional(text, 'A shell command that succeeds once the host is ready.'),
    reboot_command: optional(text, 'A shell command to use in place of `systemctl reboot`.'),
    search_paths: optional(
      listOf(path),
      'The folders in which to find the program of `reboot_command`, or else `shutdown`.',
    ),
    boot_time_command: optional(text, 'A shell command whose output must change too, besides the boot id.'),
    msg: defaulted(text, 'Reboot by nodemend', 'The reason, for the system log.'),
  },
  returns: { rebooted: 'Whether the host was rebooted.', elapsed },
  restarts: () => true,
})

export const noteBoot = defineStep<{ command?: string }, { boot_id: string; boot_time?: string }>('note_boot')

export const endBoot = defineStep<
  { from: string; command?: string; folders?: string[]; msg: string },
  { outcome?: CommandOutcome }
>('end_boot')
