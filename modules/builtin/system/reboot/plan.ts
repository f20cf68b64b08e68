import type { Host, Planner } from '#agent/api/plan.ts'
import { NodemendError, refuse } from '#lib/errors.ts'
import type { Change, CommandOutcome } from '#protocol/change.ts'
import { BOOT_ID_PATH, parseBootId } from '../boot-id.ts'
import type * as specs from './spec.ts'

/**
 * The first step of a reboot. Only a step with a change is journaled, and a resumed run must find the old boot id
 * there even if the host went down before the second step was recorded.
 */
export const noteBoot: Planner<typeof specs.noteBoot> = (_args, host) => ({
  changes: [{ kind: 'command', argv: ['cat', BOOT_ID_PATH], repeatable: true, undo: 'nothing' }],
  result: { changed: false, boot_id: currentBoot(host) },
})

/** Ends the boot `from`. Once that is over there is nothing to do, which makes the step safe to repeat. */
export const endBoot: Planner<typeof specs.endBoot> = ({ from, command, msg }, host) => {
  const argv = command ? ['/bin/sh', '-c', command] : ['systemctl', 'reboot', `--message=${msg}`]
  const change: Change = { kind: 'command', argv, repeatable: true, anyStatus: true, undo: 'nothing' }
  return {
    changes: currentBoot(host) === from ? [change] : [],
    result: ([outcome]) => ({ outcome: outcome as CommandOutcome | undefined }),
  }
}

function currentBoot({ files, live }: Host): string {
  if (!live) throw new NodemendError('not-live', 'A reboot needs a running host')
  const id = parseBootId(files.readText(BOOT_ID_PATH) ?? '')
  if (id) return id
  refuse(`${BOOT_ID_PATH} holds no boot id, so a reboot could not be verified`, 'Check that /proc is mounted.')
}
