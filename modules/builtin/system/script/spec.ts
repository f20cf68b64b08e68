import type { Body } from '#protocol/messages.ts'
import { defaulted, defineSpec, defineStep, flag, optional, required, text } from '#protocol/spec.ts'
import { COMMAND_OUTPUT, runConditions, type Conditions } from '../arguments.ts'

export const script = defineSpec({
  name: 'script',
  about: 'Runs a script from the controller on the host.',
  freeForm: 'cmd',
  args: {
    cmd: required(text, 'The script, looked up like the source of `copy`, and then its arguments.'),
    executable: optional(text, 'The interpreter, in place of the `#!` line.'),
    decrypt: defaulted(flag, true, 'Open a script that is encrypted with Ansible Vault.'),
    ...runConditions,
  },
  returns: COMMAND_OUTPUT,
  runs: 'command',
  skipsUnlessDue: true,
})

interface Script extends Conditions {
  name: string
  body: Body
  /** Shell text, as the task wrote it. */
  parameters: string
  executable?: string
}

export const runScript = defineStep<Script>('run_script')
