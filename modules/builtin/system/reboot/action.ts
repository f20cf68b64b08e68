import { existsSync, readFileSync } from 'node:fs'
import type { Action, ActionContext } from '#controller/run/executor/action.ts'
import { failure, refuse } from '#lib/errors.ts'
import type { CommandOutcome } from '#protocol/change.ts'
import type { ArgsOf } from '#protocol/spec.ts'
import { answerWithin, keepTrying, pause, secondsSince } from '../../keep-trying.ts'
import { BOOT_ID_PATH, parseBootId } from '../boot-id.ts'
import * as specs from './spec.ts'

type Args = ArgsOf<typeof specs.reboot>

const SECONDS_TO_ANSWER = 30

export const reboot: Action<typeof specs.reboot> = async (args, context) => {
  const noted = await context.call(specs.noteBoot, { command: args.boot_time_command }, { once: true })
  if (noted.error || noted.result.skipped) return noted
  const from = noted.result.boot_id!
  refuseOwnMachine(from)
  if (!context.check) await pause(args.pre_reboot_delay, context)

  const started = Date.now()
  // The host may go down before it has answered, so a lost connection or a silence is no failure.
  const request = { from, command: args.reboot_command, folders: args.search_paths, msg: args.msg }
  const answer = await answerWithin(SECONDS_TO_ANSWER, () => context.call(specs.endBoot, request, { reconnect: false }))
  const reply = typeof answer === 'string' ? undefined : answer
  if (reply?.error) return reply
  requireAccepted(reply?.result.outcome)
  if (!context.check) await awaitNewBoot(from, noted.result.boot_time, args, context)
  return { changes: reply?.changes, result: { changed: true, rebooted: true, elapsed: secondsSince(started) } }
}

function refuseOwnMachine(bootId: string): void {
  if (!existsSync(BOOT_ID_PATH) || parseBootId(readFileSync(BOOT_ID_PATH, 'utf8')) !== bootId) return
  refuse(
    'The host is the machine that nodemend runs on, or shares its kernel',
    'Run the playbook from another machine.',
  )
}

/** A command that a signal ended was most likely ended by the shutdown itself. */
function requireAccepted(outcome: CommandOutcome | undefined): void {
  if (!outcome || outcome.rc <= 0 || outcome.rc > 128) return
  throw failure(
    `The reboot command exited with ${outcome.rc}: ${outcome.stderr.trim()}`,
    'Check that the task has `become: true`, and that nothing inhibits a shutdown.',
  )
}

async function awaitNewBoot(
  from: string,
  oldTime: string | undefined,
  args: Args,
  context: ActionContext,
): Promise<void> {
  const limits = { timeout: args.reboot_timeout, each: args.connect_timeout ?? SECONDS_TO_ANSWER, pause: 0.5 }
  context.disconnect()
  await pause(args.post_reboot_delay, context)
  await keepTrying(context, { ...limits, what: 'a new boot' }, async () => {
    const { rc, stdout } = await (await context.connection()).exec(`cat ${BOOT_ID_PATH}`)
    const id = rc === 0 ? parseBootId(stdout) : undefined
    return id === undefined ? 'the host gave no boot id' : id !== from || 'the host has not gone down'
  })
  const { boot_time_command, test_command } = args
  const run = async (line: string) => (await context.connection()).exec(line, { user: context.becomeUser })
  if (boot_time_command) {
    await keepTrying(context, { ...limits, what: 'a new boot time' }, async () => {
      const { rc, stdout } = await run(boot_time_command)
      return (rc === 0 && stdout.trim() !== oldTime) || 'boot_time_command gives no new one'
    })
  }
  if (!test_command) return
  await keepTrying(context, { ...limits, each: undefined, what: 'test_command to succeed' }, async () => {
    const { rc, stderr } = await run(test_command)
    return rc === 0 || `it exited with ${rc}: ${stderr.trim()}`
  })
}
